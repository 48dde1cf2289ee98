#include <array>
#include <cstdint>

#include "device/cuda_launch.cuh"
#include "device/cuda_primitives.cuh"

namespace halogrid::cuda {
namespace {

using Word = std::uint32_t;
constexpr int copy_threads = 256;
constexpr Index words_per_thread = 4;

/// Even blocks make the first copy, and odd ones the second.
__global__ void copy_pair_kernel(const __grid_constant__ std::array<Copy, 2> copies) {
  const Copy& copy = copies[blockIdx.x % 2];
  const Index row_words = copy.bytes / size_of<Word>;
  const Index first = Index{blockIdx.x / 2} * copy_threads * words_per_thread + threadIdx.x;
#pragma unroll
  for (int k = 0; k < words_per_thread; ++k) {
    const Index word = first + Index{k} * copy_threads;
    if (word >= row_words * copy.rows) return;
    const Index row = copy.rows == 1 ? 0 : word / row_words;
    const Index column = word - row * row_words;
    static_cast<Word*>(copy.to)[row * (copy.to_pitch / size_of<Word>)+column] =
        __ldg(static_cast<const Word*>(copy.from) + row * (copy.from_pitch / size_of<Word>)+column);
  }
}

}  // namespace

void launch_copies(std::span<const Copy> copies, cudaStream_t stream) {
  for (std::size_t i = 0; i < copies.size(); i += 2) {
    const std::array pair{copies[i], i + 1 < copies.size() ? copies[i + 1] : Copy{}};
    const Index bytes = std::max(pair[0].bytes * pair[0].rows, pair[1].bytes * pair[1].rows);
    if (bytes == 0) continue;
    const Index blocks = ceil_div(bytes / size_of<Word>, copy_threads * words_per_thread);
    launch(copy_pair_kernel, {.blocks = 2 * blocks, .threads = copy_threads, .stream = stream},
           pair);
  }
}

}  // namespace halogrid::cuda
