#pragma once

#include "device/cuda_primitives.cuh"
#include "task/checksum.hpp"

namespace halogrid::cuda {

/// For all threads of a warp together.
__device__ inline void add_to_checksum(std::uint64_t* slots, std::uint32_t word) {
  const std::uint32_t sum = __reduce_add_sync(all_lanes, word);
  if (lane_id() == 0)
    add_atomically(slots[global_thread() / warp_size % Checksum::slot_count], sum);
}

}  // namespace halogrid::cuda
