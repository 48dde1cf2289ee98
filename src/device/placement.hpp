#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/rank_info.hpp"
#include "runtime/communicator.hpp"
#include "runtime/gpu_choice.hpp"

namespace halogrid {

enum class DeviceChoice : std::uint8_t { automatic, gpu, cpu };

struct Placement {
  std::unique_ptr<Device> device;
  /// Every rank of the job, in order.
  std::vector<RankInfo> ranks;
  bool shares_gpus = false;
};

/// Collective. Gives every rank a GPU, or every rank the CPU. Throws an AgreedError if it cannot.
Placement place_ranks(const Communicator& world, DeviceChoice choice, const GpuPolicy& policy);

}  // namespace halogrid
