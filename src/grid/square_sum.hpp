#pragma once

#include <array>
#include <cmath>

#include "grid/executor.hpp"
#include "grid/total.hpp"

// The sum of squares over a grid, with the same bits for any partition and device. Each row is
// cut into segments of 32 runs of 4 cells. Each run is summed from west to east, and the runs are
// then halved pairwise: r with r + 16, then with r + 8, and so on. Segments are added exactly.

namespace halogrid {

inline constexpr int run_cells = 4;
inline constexpr int segment_runs = 32;
inline constexpr int segment_cells = run_cells * segment_runs;

HALOGRID_HOST_DEVICE double sum_run(const double* values) {
  double sum = 0;
  for (int j = 0; j < run_cells; ++j) sum = std::fma(values[j], values[j], sum);
  return sum;
}

/// The host's form of what a warp does.
inline double sum_segment(const std::array<double, segment_cells>& values) {
  std::array<double, segment_runs> sums;
  for (std::size_t r = 0; r < segment_runs; ++r) sums[r] = sum_run(&values[r * run_cells]);
  for (std::size_t half = segment_runs / 2; half > 0; half /= 2) {
    for (std::size_t r = 0; r < half; ++r) sums[r] += sums[r + half];
  }
  return sums[0];
}

/// Where a kernel gathers its sum. It leaves this zeroed for the next one.
struct SumScratch {
  ExactSum sum;
  unsigned finished_blocks;
};

struct SumTarget {
  SumScratch* scratch;
  /// In host memory.
  ExactSum* result;
};

/// The memory for one sum at a time, and the step from each rank's part to the total.
class SquareSum {
 public:
  explicit SquareSum(const Executor& executor)
      : executor_(executor),
        scratch_(executor.device, 1),
        result_(executor.device, 1, Memory::host) {}

  [[nodiscard]] SumTarget target() const { return {scratch_.data(), result_.data()}; }

  /// Collective. The kernel must be queued before the device's last mark.
  [[nodiscard]] double total() const {
    const Watchdog::Guard guard(executor_.watchdog, "the other ranks at a convergence check");
    executor_.device.wait_for_mark();
    return total_of(executor_.world, *result_.data());
  }

 private:
  Executor executor_;
  Buffer<SumScratch> scratch_;
  Buffer<ExactSum> result_;
};

}  // namespace halogrid
