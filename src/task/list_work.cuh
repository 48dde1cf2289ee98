#pragma once

#include "device/cuda_launch.cuh"
#include "task/checksum.cuh"
#include "task/list_work.hpp"

namespace halogrid::cuda {

inline constexpr int list_threads = 128;

template <class Work>
constexpr int least_resident_blocks() {
  if constexpr (requires { Work::resident_blocks; }) return Work::resident_blocks;
  return 0;
}

template <class Work>
__global__ void __launch_bounds__(list_threads, least_resident_blocks<Work>())
    list_kernel(const Work work, Index count, std::uint64_t* slots) {
  const Index i = global_thread();
  add_to_checksum(slots, i < count ? work(i) : 0);
}

template <class Work>
void run_on_list(const Device& device, const Work& work, Index count, const Checksum& sum) {
  launch(list_kernel<Work>,
         {.blocks = ceil_div(count, list_threads),
          .threads = list_threads,
          .stream = native_stream(device, Stream::main)},
         work, count, sum.slots());
}

}  // namespace halogrid::cuda

/// Compiles the kernel for a type of work.
#define HALOGRID_LIST_KERNEL(...)                                                        \
  template void halogrid::cuda::run_on_list(const halogrid::Device&, const __VA_ARGS__&, \
                                            halogrid::Index, const halogrid::Checksum&)
