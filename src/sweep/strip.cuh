#pragma once

#include "sweep/shapes.cuh"
#include "sweep/stage.cuh"
#include "sweep/tiling.hpp"

namespace halogrid::cuda {

/// The rows of a batch of `Count` that lie between `begin` and `end`.
template <int Count>
struct BatchRows {
  int begin;
  int end;

  [[nodiscard]] __device__ int count() const { return max(min(end, Count) - max(begin, 0), 0); }

  /// Calls `copy(i)` for each, without a branch if that is all.
  template <class CopyRow>
  __device__ void for_each(CopyRow copy) const {
    if (begin <= 0 && end >= Count) {
#pragma unroll
      for (int i = 0; i < Count; ++i) copy(i);
    } else {
#pragma unroll 1
      for (int i = max(begin, 0); i < min(end, Count); ++i) copy(i);
    }
  }
};

/// The cells that a pipeline takes in to sweep a tile: one row in each step.
template <class T, PipelineShape Shape>
struct Strip {
  using Rows = BatchRows<Shape.batch_rows>;
  static constexpr int lane_columns = Shape.packets * Packet<T>::size;
  static constexpr int columns = warp_size * lane_columns;
  /// Where the last packet starts among a lane's cells.
  static constexpr int last_packet = lane_columns - Packet<T>::size;

  int first_row;
  int steps;
  int first_column;
  /// The tile's columns.
  int begin_column;
  int end_column;

  __device__ Strip(const PassGeometry& geometry, Tile tile)
      : first_row(static_cast<int>(tile.rows.begin) - geometry.depth),
        steps(static_cast<int>(tile.rows.size()) + 2 * geometry.depth),
        first_column(place(geometry, static_cast<int>(tile.columns.begin))),
        begin_column(static_cast<int>(tile.columns.begin)),
        end_column(static_cast<int>(tile.columns.end)) {}

  [[nodiscard]] __device__ int batches() const {
    return (steps + Shape.batch_rows - 1) / Shape.batch_rows;
  }

  /// Of the batch that starts at `step` and at `row` of a field. What lies outside the field is not
  /// loaded: no cell of the tile depends on it.
  [[nodiscard]] __device__ Rows rows_to_load(const PassGeometry& geometry, int step,
                                             int row) const {
    return {static_cast<int>(geometry.stored_rows.begin) - row,
            min(steps - step, static_cast<int>(geometry.stored_rows.end) - row)};
  }

  [[nodiscard]] __device__ Rows rows_to_store(const PassGeometry& geometry, int step) const {
    return {2 * geometry.depth - step, steps - step};
  }

 private:
  /// The first column. Nothing beyond a fixed column matters, so a strip that holds one has room
  /// to shift until it falls into a lane's last packet. The others then need no test.
  __device__ static int place(const PassGeometry& geometry, int begin_column) {
    const int first = begin_column - strip_overlap<T>(geometry.depth);
    const auto lane_ending_at = [](Index fixed) { return packet_start<T>(fixed) - last_packet; };
    const Range moving = geometry.moving_columns;
    if (moving.end < first + columns) {
      const auto east_lane = static_cast<int>(lane_ending_at(moving.end));
      return east_lane - (east_lane - first + lane_columns - 1) / lane_columns * lane_columns;
    }
    return static_cast<int>(max(Index{first}, lane_ending_at(moving.begin - 1)));
  }
};

}  // namespace halogrid::cuda
