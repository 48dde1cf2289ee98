#pragma once

#include "device/cuda_launch.cuh"
#include "task/checksum.cuh"
#include "task/list_work.hpp"

namespace halogrid::cuda {

template <class Work>
constexpr ListShape shape_of() {
  if constexpr (requires { Work::shape; }) return Work::shape;
  return {};
}

template <class Work>
__global__ void __launch_bounds__(shape_of<Work>().block_threads, shape_of<Work>().resident_blocks)
    list_kernel(const Work work, Index count, std::uint64_t* slots) {
  const Index i = global_thread();
  add_to_checksum(slots, shape_of<Work>().padded || i < count ? work(i) : 0);
}

template <class Work>
void run_on_list(const Device& device, const Work& work, Index count, const Checksum& sum) {
  constexpr int threads = shape_of<Work>().block_threads;
  launch(list_kernel<Work>,
         {.blocks = ceil_div(count, threads),
          .threads = threads,
          .stream = native_stream(device, Stream::main)},
         work, count, sum.slots());
}

}  // namespace halogrid::cuda

/// Compiles the kernel for a type of work.
#define HALOGRID_LIST_KERNEL(...)                                                        \
  template void halogrid::cuda::run_on_list(const halogrid::Device&, const __VA_ARGS__&, \
                                            halogrid::Index, const halogrid::Checksum&)
