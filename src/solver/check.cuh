#pragma once

#include <array>

#include "grid/square_sum.cuh"
#include "solver/residual.hpp"

namespace halogrid::cuda {

inline constexpr int check_warps = 4;

/// One warp's work in a convergence check: one segment in each of a few rows, with a run for each
/// lane. It loads all of x before it uses any, so that enough is in flight to saturate the memory.
template <SweepRule Rule>
class CheckTask {
  using T = typename Rule::Value;
  using Run = std::array<T, run_cells>;
  using Stored = StoredRow<T, Rule::field_count>;

 public:
  static constexpr int rows = Rule::field_count > 1
                                  ? 1
                                  : 32 / static_cast<int>(sizeof(T)) / (1 + Rule::field_count);

  __device__ CheckTask(const SystemView<T>& system, const T* x, int first_row, int first_column)
      : system_(system),
        first_row_(first_row),
        column_(first_column + lane_id() * run_cells),
        cells_(static_cast<int>(system.width) - column_),
        on_rim_(first_row == 0 || first_row + rows >= system.height || first_column == 0 ||
                first_column + segment_cells >= system.width) {
    const int beside = lane_id() == 0 ? -1 : run_cells;
    const bool loads_beside = lane_id() == 0 || (lane_id() == warp_size - 1 && cells_ >= run_cells);
#pragma unroll
    for (int i = -1; i <= rows; ++i) {
      const T* row = x + offset(min(i, static_cast<int>(system.height) - first_row), system.pitch);
      // The run that starts just beyond the last cell holds that cell's east neighbour.
      x_[i + 1] = cells_ >= 0 ? load_run(row) : Run{};
      if (i >= 0 && i < rows) beside_[i] = loads_beside ? __ldg(row + beside) : T{};
    }
  }

  /// Returns the lane's sum for each row. Unless `next` is null, it gets the rule's next iterate.
  __device__ std::array<double, rows> run(const Rule& rule, T* next) const {
    return on_rim_ ? run<true>(rule, next) : run<false>(rule, next);
  }

 private:
  __device__ Index offset(int i, Index pitch) const {
    return Index{first_row_ + i} * static_cast<int>(pitch) + column_;
  }

  template <class U>
  __device__ static std::array<U, run_cells> load_run(const U* first) {
    return unpack<U, run_cells / Packet<U>::size>(
        [&](int p) { return load_constant(reinterpret_cast<const Packet<U>*>(first) + p); });
  }

  __device__ std::array<Stored, run_cells> load_stored(int i) const {
    std::array<Stored, run_cells> stored{};
    const auto scatter = [&](const auto* field, Index pitch, auto place) {
      const auto values = load_run(field + offset(i, pitch));
#pragma unroll
      for (int j = 0; j < run_cells; ++j) place(stored[j]) = values[j];
    };
#pragma unroll
    for (int f = 0; f < Rule::field_count; ++f) {
      scatter(system_.weights[f], system_.pitch, [f](Stored& row) -> T& { return row.weights[f]; });
      if constexpr (SystemView<T>::rounded) {
        scatter(system_.remainders[f], system_.pitch,
                [f](Stored& row) -> float& { return row.remainders[f]; });
      }
    }
    if constexpr (Rule::field_count == max_rule_fields) {
      scatter(system_.factors, system_.factor_pitch,
              [](Stored& row) -> double& { return row.factor; });
    }
    return stored;
  }

  template <bool OnRim, class Around>
  __device__ __forceinline__ double sum_residuals(
      int row, Around around, const std::array<Stored, run_cells>& stored) const {
    std::array<double, run_cells> residuals{};
#pragma unroll
    for (int j = 0; j < run_cells; ++j) {
      if (OnRim && j >= cells_) continue;
      Neighbourhood<double> x = widened(around(j));
      if constexpr (OnRim && SystemView<T>::rounded && Rule::field_count == 0) {
        system_.restore_boundary_values(x, row, column_ + j);
      }
      residuals[j] = system_.residual(x, stored[j]);
    }
    return sum_run(residuals.data());
  }

  template <bool OnRim>
  __device__ __forceinline__ std::array<double, rows> run(const Rule& rule, T* next) const {
    std::array<double, rows> sums{};
#pragma unroll
    for (int i = 0; i < rows; ++i) {
      const Run& center = x_[i + 1];
      const T from_west = __shfl_up_sync(all_lanes, center.back(), 1);
      const T from_east = __shfl_down_sync(all_lanes, center.front(), 1);
      if (OnRim && (first_row_ + i >= system_.height || cells_ <= 0)) continue;
      const T west = lane_id() == 0 ? beside_[i] : from_west;
      const T east = lane_id() == warp_size - 1 ? beside_[i] : from_east;
      const auto around = [&](int j) {
        return Neighbourhood<T>{center[j], j > 0 ? center[j - 1] : west,
                                j + 1 < run_cells ? center[j + 1] : east, x_[i][j], x_[i + 2][j]};
      };

      const std::array<Stored, run_cells> stored = load_stored(i);
      sums[i] = sum_residuals<OnRim>(first_row_ + i, around, stored);

      if (next == nullptr) continue;
      Run swept;
#pragma unroll
      for (int j = 0; j < run_cells; ++j) swept[j] = rule(around(j), stored[j].weights);
      auto* to = reinterpret_cast<Packet<T>*>(next + offset(i, system_.pitch));
      pack(swept, [&](int p, const Packet<T>& packet) {
        store_front(to + p, packet, OnRim ? cells_ - p * Packet<T>::size : run_cells);
      });
    }
    return sums;
  }

  const SystemView<T>& system_;
  int first_row_;
  int column_;
  /// From the lane's first column to the end of the row.
  int cells_;
  bool on_rim_;
  std::array<Run, rows + 2> x_;
  /// In the outer two lanes: the cell beyond the segment.
  std::array<T, rows> beside_;
};

/// A block's warps lie above each other, so that the rows they share come from its cache.
template <SweepRule Rule>
__global__ void __launch_bounds__(check_warps* warp_size, 4)
    check_kernel(const __grid_constant__ Rule rule,
                 const __grid_constant__ SystemView<typename Rule::Value> system,
                 const typename Rule::Value* x, typename Rule::Value* next,
                 const SumTarget target) {
  constexpr int rows = CheckTask<Rule>::rows;
  __shared__ BlockSquareSum<rows> sum;
  sum.begin();
  const auto per_row = static_cast<unsigned>(ceil_div(system.width, segment_cells));
  const int warp = warp_id();
  unsigned segment = blockIdx.x;
  for (Index row = Index{warp} * rows;; segment += gridDim.x) {
    row += Index{segment / per_row} * check_warps * rows;
    segment %= per_row;
    if (row >= system.height) break;
    sum.add(
        CheckTask<Rule>(system, x, static_cast<int>(row), static_cast<int>(segment * segment_cells))
            .run(rule, next));
  }
  sum.finish(target);
}

}  // namespace halogrid::cuda
