#pragma once

#include <array>

#include "device/cuda_calls.hpp"
#include "device/cuda_primitives.cuh"
#include "grid/square_sum.hpp"

namespace halogrid::cuda {

static_assert(segment_lanes == warp_size);

inline constexpr int sum_block_warps = 4;

/// Lane r < `Rows` gets the sum of the segment in row `first_row` + r. A warp takes several rows
/// at once so that they share their loads.
template <int Rows, CellValues Cells>
__device__ double segment_sums(const Cells& cells, int first_row, int first_column, int lane) {
  const auto width = static_cast<int>(cells.width);
  const auto height = static_cast<int>(cells.height);
  const bool inner_rows = first_row > 0 && first_row + Rows < height;
  std::array<double, Rows> sums{};
  for (int group = first_column; group < min(first_column + segment_columns, width);
       group += warp_size) {
    const int column = group + lane;
    std::array<double, Rows> values{};
    if (inner_rows && group > 0 && group + warp_size < width) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) values[r] = cells.inside(Index{first_row} + r, column);
    } else if (column < width) {
#pragma unroll
      for (int r = 0; r < Rows; ++r)
        values[r] = cells.on_rim(min(first_row + r, height - 1), column);
    }
#pragma unroll
    for (int r = 0; r < Rows; ++r) sums[r] = fma(values[r], values[r], sums[r]);
  }

  double own = 0;
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
#pragma unroll
    for (int half = warp_size / 2; half > 0; half /= 2) {
      sums[r] += __shfl_xor_sync(all_lanes, sums[r], half);
    }
    if (lane == r && first_row + r < height) own = sums[r];
  }
  return own;
}

template <int Rows, CellValues Cells>
__global__ void __launch_bounds__(sum_block_warps* warp_size)
    sum_squares_kernel(const __grid_constant__ Cells cells, const SumTarget target) {
  // One sum for each lane that adds, so that the lanes of a warp never contend.
  __shared__ ExactSum block_sums[Rows];
  __shared__ bool is_last_block;
  const int word = threadIdx.x;
  const bool has_word = word < ExactSum::word_count;
  if (has_word) {
    for (ExactSum& sum : block_sums) sum.words[word] = 0;
  }
  __syncthreads();

  const int lane = threadIdx.x % warp_size;
  const Index segments_per_row = ceil_div(cells.width, segment_columns);
  const Index tasks = segments_per_row * ceil_div(cells.height, Rows);
  for (Index task = blockIdx.x * sum_block_warps + threadIdx.x / warp_size; task < tasks;
       task += gridDim.x * sum_block_warps) {
    const double sum = segment_sums<Rows>(cells, task / segments_per_row * Rows,
                                          task % segments_per_row * segment_columns, lane);
    if (lane < Rows) block_sums[lane].add(sum, add_atomically);
  }
  __syncthreads();

  if (has_word) {
    std::uint64_t amount = 0;
    for (const ExactSum& sum : block_sums) amount += sum.words[word];
    if (amount != 0) add_atomically(target.scratch->sum.words[word], amount);
    __threadfence();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    is_last_block = atomicInc(&target.scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (is_last_block && has_word) {
    target.result->words[word] =
        atomicExch(reinterpret_cast<unsigned long long*>(&target.scratch->sum.words[word]), 0);
  }
}

/// Queues the sum on the main stream.
template <int Rows, CellValues Cells>
void sum_squares(const Device& device, const Cells& cells, SumTarget target) {
  static_assert(ExactSum::word_count <= sum_block_warps * warp_size);
  constexpr Index blocks_per_unit = 32;
  const Index tasks = ceil_div(cells.width, segment_columns) * ceil_div(cells.height, Rows);
  const auto blocks = static_cast<unsigned>(std::clamp<Index>(
      ceil_div(tasks, sum_block_warps), 1, device.info().units * blocks_per_unit));
  sum_squares_kernel<Rows>
      <<<blocks, sum_block_warps * warp_size, 0, native_stream(device, Stream::main)>>>(cells,
                                                                                        target);
  check(cudaGetLastError(), "launching the sum of squares");
}

}  // namespace halogrid::cuda
