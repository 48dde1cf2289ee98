#pragma once

#include <concepts>

#include "grid/exact_sum.hpp"
#include "grid/executor.hpp"

// The sum of squares over a grid, with the same bits for any partition and device. Each row is
// cut into segments. Within one, lane l takes columns l, l + 32, ... in turn, and the lanes are
// then halved pairwise: l with l + 16, then with l + 8, and so on. Segments are added exactly.

namespace halogrid {

inline constexpr int segment_lanes = 32;
inline constexpr int segment_columns = 256;

/// Gives a value for each of a rank's cells. `on_rim` serves any cell, but is only needed in the
/// first and last of the rank's rows and columns, so that `inside` can do without tests.
template <class Cells>
concept CellValues = requires(const Cells cells, Index row, Index column) {
  { cells.width } -> std::convertible_to<Index>;
  { cells.height } -> std::convertible_to<Index>;
  { cells.inside(row, column) } -> std::same_as<double>;
  { cells.on_rim(row, column) } -> std::same_as<double>;
};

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
    ExactSum sum = *result_.data();
    executor_.world.sum_in_place(sum.words);
    return sum.value();
  }

 private:
  Executor executor_;
  Buffer<SumScratch> scratch_;
  Buffer<ExactSum> result_;
};

}  // namespace halogrid
