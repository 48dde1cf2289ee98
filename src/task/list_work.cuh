#pragma once

#include "device/cuda_launch.cuh"
#include "task/checksum.cuh"
#include "task/list_work.hpp"

namespace halogrid::cuda {

inline constexpr int list_threads = 128;

template <class Work>
__global__ void __launch_bounds__(list_threads)
    list_kernel(const Work work, Index count, std::uint64_t* slots, Index repetitions) {
  std::uint32_t sum = 0;
  if (const Index i = global_thread(); i < count) {
#pragma unroll 1
    for (Index r = 0; r < repetitions; ++r) sum += work(i);
  }
  add_to_checksum(slots, sum);
}

template <class Work>
void run_on_list(const Device& device, const Work& work, Index count, const Checksum& sum,
                 Index repetitions) {
  launch(list_kernel<Work>,
         {.blocks = ceil_div(count, list_threads),
          .threads = list_threads,
          .stream = native_stream(device, Stream::main)},
         work, count, sum.slots(), repetitions);
}

}  // namespace halogrid::cuda

/// Compiles the kernel for a type of work.
#define HALOGRID_LIST_KERNEL(...)                                                        \
  template void halogrid::cuda::run_on_list(const halogrid::Device&, const __VA_ARGS__&, \
                                            halogrid::Index, const halogrid::Checksum&,  \
                                            halogrid::Index)
