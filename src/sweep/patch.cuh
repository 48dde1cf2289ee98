#pragma once

#include <array>

#include "sweep/stage.cuh"
#include "sweep/tiling.hpp"

namespace halogrid::cuda {

/// The compile-time form of a patch kernel.
struct PatchShape {
  /// Packets per lane and row.
  int packets;
  /// Rows per warp.
  int rows;
  /// The most warps in a block, which sets the registers that each may use.
  int warps;

  /// Each warp's first and last row, for even and for odd sweeps.
  [[nodiscard]] constexpr int shared_packets(int used_warps) const {
    return 2 * 2 * used_warps * packets * warp_size;
  }
};

/// One warp's rows of a patch: a tile and all that it depends on, held in a block's registers for
/// a whole pass. That repeats more work than a pipeline does, but takes no time to fill.
template <SweepRule Rule, PatchShape Shape>
class PatchWarp {
  using T = typename Rule::Value;
  static constexpr int columns = Shape.packets * Packet<T>::size;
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
#pragma unroll
    for (int i = 0; i < Shape.rows; ++i) {
      rows_[i] = load(pass_.source, i);
#pragma unroll
      for (int f = 0; f < Rule::field_count; ++f) fields_[i][f] = load(pass_.fields[f], i);
    }

    const unsigned moving_columns = mask_of<columns>(geometry.moving_columns, first_column_);
    const unsigned moving_rows = mask_of<Shape.rows>(geometry.moving_rows, first_row_);
    if (__all_sync(all_lanes,
                   moving_columns == full_mask<columns> && moving_rows == full_mask<Shape.rows>)) {
      sweep(rule, [](int /*i*/, int /*j*/) { return true; });
    } else {
      sweep(rule, [&](int i, int j) {
        return has_bit(has_bit(moving_rows, i) ? moving_columns : 0U, j);
      });
    }

#pragma unroll
    for (int i = 0; i < Shape.rows; ++i) store(i);
  }

 private:
  __device__ Index offset(int i) const {
    return Index{first_row_ + i} * static_cast<int>(pass_.geometry.pitch) + first_column_;
  }

  __device__ Row load(const T* field, int i) const {
    const auto* from = reinterpret_cast<const Packet<T>*>(field + offset(i));
    const bool stored = holds(pass_.geometry.stored_rows, first_row_ + i);
    return unpack<T, Shape.packets>([&](int p) {
      const bool readable =
          stored && touches<T>(pass_.geometry.stored_columns, first_column_ + p * Packet<T>::size);
      return readable ? from[p] : Packet<T>{};
    });
  }

  __device__ void store(int i) const {
    if (!holds(tile_.rows, first_row_ + i)) return;
    auto* to = reinterpret_cast<Packet<T>*>(pass_.target + offset(i));
    pack(rows_[i], [&](int p, const Packet<T>& packet) {
      const int column = first_column_ + p * Packet<T>::size;
      if (holds(tile_.columns, column))
        store_front(to + p, packet, static_cast<int>(tile_.columns.end) - column);
    });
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

#pragma unroll 2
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
