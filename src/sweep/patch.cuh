#pragma once

#include <array>

#include "sweep/shapes.cuh"
#include "sweep/stage.cuh"
#include "sweep/tiling.hpp"

namespace halogrid::cuda {

/// One warp's rows of a patch: a tile and all that it depends on, held in a block's registers for
/// a whole pass. That repeats more work than a pipeline does, but takes no time to fill.
template <SweepRule Rule, PatchShape Shape>
class PatchWarp {
  using T = typename Rule::Value;
  static constexpr int columns = Shape.packets * Packet<T>::size;
  /// A large patch has no registers to spare for a second sweep.
  static constexpr int unrolled_sweeps = Shape.rows > 16 ? 1 : 2;
  using Registers = Stage<Rule, columns, 1>;
  using Row = typename Registers::Row;

 public:
  __device__ PatchWarp(const Pass<T>& pass, Tile tile, Packet<T>* shared, int warp)
      : pass_(pass),
        tile_(tile),
        shared_(shared + lane_id()),
        warp_(warp),
        first_row_(static_cast<int>(tile.rows.begin) - pass.geometry.depth + warp * Shape.rows),
        first_column_(static_cast<int>(tile.columns.begin) - strip_overlap<T>(pass.geometry.depth) +
                      lane_id() * columns) {}

  __device__ void run(const Rule& rule) {
    const PassGeometry& geometry = pass_.geometry;
    load(pass_.source, [&](int i) -> Row& { return rows_[i]; });
#pragma unroll
    for (int f = 0; f < Rule::field_count; ++f)
      load(pass_.fields[f], [&](int i) -> Row& { return fields_[i][f]; });

    const unsigned fixed_columns = fixed_mask<columns>(geometry.moving_columns, first_column_);
    const unsigned fixed_rows = fixed_mask<Shape.rows>(geometry.moving_rows, first_row_);
    if (__any_sync(all_lanes, static_cast<int>(fixed_rows | fixed_columns)) != 0) {
      sweep(rule,
            [&](int i, int j) { return has_bit(has_bit(fixed_rows, i) ? 0U : ~fixed_columns, j); });
    } else {
      sweep(rule, [](int /*i*/, int /*j*/) { return true; });
    }
    store();
  }

 private:
  /// No cell of the tile depends on what lies outside the field, so the nearest cells stand in.
  template <class RowOf>
  __device__ __forceinline__ void load(const T* field, RowOf row_of) {
    const auto nearest = [](Range range, int i) {
      return min(max(i, static_cast<int>(range.begin)), static_cast<int>(range.end) - 1);
    };
#pragma unroll
    for (int i = 0; i < Shape.rows; ++i) {
      const T* row = field + nearest(pass_.geometry.stored_rows, first_row_ + i) *
                                 narrow_pitch(pass_.geometry);
      row_of(i) = unpack<T, Shape.packets>([&](int p) {
        const int column =
            nearest(pass_.geometry.stored_columns, first_column_ + p * Packet<T>::size);
        return *reinterpret_cast<const Packet<T>*>(row + (column & -Packet<T>::size));
      });
    }
  }

  /// Rows pass through shared memory, so that adjacent lanes write adjacent packets.
  __device__ __forceinline__ void store() const {
    const int lane = lane_id();
    const int west = first_column_ - lane * columns;
    const auto end = static_cast<int>(tile_.columns.end);
    const Range whole_packets{tile_.columns.begin, end & -Packet<T>::size};
    const int odd_cell = static_cast<int>(whole_packets.end) + lane;
    // Neighbours may still be reading the rows of the last sweep.
    __barrier_sync(0);
#pragma unroll
    for (int i = 0; i < Shape.rows; ++i) {
      if (!holds(tile_.rows, first_row_ + i)) continue;
      Packet<T>* row = shared_row(warp_, 0, i) - lane;
      pack(rows_[i],
           [&](int p, const Packet<T>& packet) { row[lane * Shape.packets + p] = packet; });
      __syncwarp();
      T* to = pass_.target + (first_row_ + i) * narrow_pitch(pass_.geometry);
#pragma unroll
      for (int p = 0; p < Shape.packets; ++p) {
        const int column = west + (p * warp_size + lane) * Packet<T>::size;
        const Packet<T> packet = row[p * warp_size + lane];
        if (holds(whole_packets, column))
          store_packet(reinterpret_cast<Packet<T>*>(to + column), packet);
      }
      if (odd_cell < end) to[odd_cell] = reinterpret_cast<const T*>(row)[odd_cell - west];
    }
  }

  /// `side` is 0 for the warp's first row and 1 for its last.
  __device__ Packet<T>* shared_row(int warp, int side, int sweep) const {
    return shared_ + ((2 * warp + side) * 2 + sweep % 2) * Shape.packets * warp_size;
  }

  template <class Moves>
  __device__ __forceinline__ void sweep(const Rule& rule, Moves moves) {
    const int south = max(warp_ - 1, 0);
    const int north = min(warp_ + 1, static_cast<int>(blockDim.x) / warp_size - 1);
    const auto write = [](Packet<T>* to, const Row& row) {
      pack(row, [&](int p, const Packet<T>& packet) { to[p * warp_size] = packet; });
    };
    const auto read = [](const Packet<T>* from) {
      return unpack<T, Shape.packets>([&](int p) { return from[p * warp_size]; });
    };

#pragma unroll unrolled_sweeps
    for (int sweep = 0; sweep < pass_.geometry.depth; ++sweep) {
      write(shared_row(warp_, 0, sweep), rows_.front());
      write(shared_row(warp_, 1, sweep), rows_.back());
      // Unlike __syncthreads, this may be reached from both instances of the loop.
      __barrier_sync(0);
      Registers registers;
      const auto always = [](int /*level*/, int /*j*/) { return true; };
      registers.step(rule, read(shared_row(south, 1, sweep)), {}, always);
      registers.step(rule, rows_[0], {}, always);
#pragma unroll
      for (int i = 0; i < Shape.rows; ++i) {
        const Row next = i + 1 < Shape.rows ? rows_[i + 1] : read(shared_row(north, 0, sweep));
        rows_[i] = registers.step(rule, next, fields_[i],
                                  [&](int /*level*/, int j) { return moves(i, j); });
      }
    }
  }

  const Pass<T>& pass_;
  Tile tile_;
  Packet<T>* shared_;
  int warp_;
  int first_row_;
  int first_column_;
  std::array<Row, Shape.rows> rows_;
  std::array<typename Registers::FieldRows, Shape.rows> fields_;
};

template <SweepRule Rule, class Tuning>
__global__ void __launch_bounds__(Tuning::shape.warps* warp_size, 1)
    patch_kernel(const __grid_constant__ Rule rule,
                 const __grid_constant__ Pass<typename Rule::Value> pass, const Tiling tiling) {
  using T = typename Rule::Value;
  constexpr PatchShape shape = Tuning::shape;
  const int warp = warp_id();
  for (int tile = static_cast<int>(blockIdx.x); tile < tiling.count();
       tile += static_cast<int>(gridDim.x)) {
    PatchWarp<Rule, shape>(pass, tiling.tile(pass.geometry, tile), shared_packets<T>(), warp)
        .run(rule);
    __syncthreads();
  }
}

}  // namespace halogrid::cuda
