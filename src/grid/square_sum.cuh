#pragma once

#include <array>

#include "device/cuda_primitives.cuh"
#include "grid/square_sum.hpp"

namespace halogrid::cuda {

static_assert(segment_runs == warp_size);

/// A block's part in a sum of squares. It lives in shared memory, and all threads make each call.
/// A block needs at least `ExactSum::word_count` threads.
template <int Segments>
class BlockSquareSum {
 public:
  __device__ void begin() {
    if (threadIdx.x < ExactSum::word_count) {
      for (ExactSum& sum : sums_) sum.words[threadIdx.x] = 0;
    }
    __syncthreads();
  }

  /// Adds a warp's segments, of each of which every lane has summed one run.
  __device__ void add(std::array<double, Segments> runs) {
    // Partners split their segments between them, so one shuffle serves two.
#pragma unroll
    for (int half = warp_size / 2, kept = Segments / 2; half > 0; half /= 2, kept /= 2) {
      const bool upper = (lane_id() & half) != 0;
      if (kept == 0) runs[0] += __shfl_xor_sync(all_lanes, runs[0], half);
#pragma unroll
      for (int s = 0; s < kept; ++s) {
        const double given = upper ? runs[s] : runs[s + kept];
        runs[s] = (upper ? runs[s + kept] : runs[s]) + __shfl_xor_sync(all_lanes, given, half);
      }
    }
    constexpr int lanes_per_segment = warp_size / Segments;
    if (lane_id() % lanes_per_segment == 0 && runs[0] != 0) {
      sums_[lane_id() / lanes_per_segment].add(runs[0], add_atomically);
    }
  }

  /// The last block to call this hands the grid's sum to the host.
  __device__ void finish(const SumTarget& target) {
    const unsigned word = threadIdx.x;
    const bool has_word = word < ExactSum::word_count;
    __syncthreads();
    if (has_word) {
      std::uint64_t amount = 0;
      for (const ExactSum& sum : sums_) amount += sum.words[word];
      if (amount != 0) add_atomically(target.scratch->sum.words[word], amount);
      __threadfence();
    }
    __syncthreads();
    const bool is_last =
        word == 0 && atomicInc(&target.scratch->finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    if (__syncthreads_or(is_last ? 1 : 0) != 0 && has_word) {
      __threadfence();
      target.result->words[word] =
          atomicExch(reinterpret_cast<unsigned long long*>(&target.scratch->sum.words[word]), 0);
    }
  }

 private:
  /// One for each lane that adds, so that the lanes of a warp never contend.
  std::array<ExactSum, Segments> sums_;
};

}  // namespace halogrid::cuda
