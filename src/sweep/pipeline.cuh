#pragma once

#include <cuda_pipeline_primitives.h>

#include "sweep/shapes.cuh"
#include "sweep/stage.cuh"
#include "sweep/tiling.hpp"

namespace halogrid::cuda {

/// One warp's part in sweeping a tile. The warps of a pipeline share a ring of rows in shared
/// memory. In each turn they store the oldest batch of rows and load a new one in its place,
/// while every warp takes one of the batches between through its own `Stage`, in place.
template <SweepRule Rule, PipelineShape Shape>
class PipelineWarp {
  using T = typename Rule::Value;
  static constexpr int columns = Shape.packets * Packet<T>::size;
  /// Where the last packet starts among a lane's cells.
  static constexpr int last_packet = columns - Packet<T>::size;
  static constexpr int batch_rows = Shape.batch_rows;
  static constexpr int row_packets = Shape.row_packets();
  using Registers = Stage<Rule, columns, Shape.levels>;
  using Row = typename Registers::Row;

 public:
  __device__ PipelineWarp(const Pass<T>& pass, Tile tile, Packet<T>* ring, int stage, int stages)
      : pass_(pass),
        values_(ring),
        fields_(ring + Shape.value_ring_rows(stages) * row_packets),
        stage_(stage),
        stages_(stages),
        first_row_(static_cast<int>(tile.rows.begin) - pass.geometry.depth),
        steps_(static_cast<int>(tile.rows.size()) + 2 * pass.geometry.depth),
        first_column_(place_strip(pass.geometry, static_cast<int>(tile.columns.begin))),
        begin_column_(static_cast<int>(tile.columns.begin)),
        end_column_(static_cast<int>(tile.columns.end)) {}

  /// `barrier` is the number of a hardware barrier that only this pipeline uses.
  __device__ void run(const Rule& rule, int barrier) {
    const unsigned fixed_columns =
        fixed_mask<columns>(pass_.geometry.moving_columns, first_column_ + lane_id() * columns);
    const unsigned fixed_in_any_lane = __reduce_or_sync(all_lanes, fixed_columns);
    const int batches = (steps_ + batch_rows - 1) / batch_rows;
    // Earlier rows lie outside the region that the previous stages have made valid.
    const int first_batch = 2 * stage_ * Shape.levels / batch_rows;
    const int value_rows = Shape.value_ring_rows(stages_);
    const int field_rows = Shape.field_ring_rows(stages_);
    Slots loading{0, 0};
    Slots sweeping{first_batch * batch_rows % value_rows,
                   (first_batch * batch_rows - stage_ * Shape.levels + field_rows) % field_rows};
    const auto advance = [&](Slots& slots) {
      slots = {advanced(slots.value, batch_rows, value_rows),
               advanced(slots.field, batch_rows, field_rows)};
    };
    Registers registers;

    for (int turn = -Shape.prefetch; turn < batches + stages_; ++turn) {
      __pipeline_wait_prior(Shape.prefetch - 1);
      asm volatile("bar.sync %0, %1;" : : "r"(barrier), "r"(stages_ * warp_size) : "memory");
      copy_batches(turn, loading);
      __pipeline_commit();
      advance(loading);

      const int batch = turn - stage_;
      if (batch < first_batch || batch >= batches) continue;
      // The row that level 0 produces in the batch's first step.
      const int row = first_row_ + batch * batch_rows - stage_ * Shape.levels - 1;
      const bool no_fixed_row = !meets_fixed_row(row - Shape.levels + 1, row + batch_rows - 1);
      if (no_fixed_row && fixed_in_any_lane == 0) {
        sweep_batch(rule, registers, sweeping,
                    [](int /*i*/, int /*level*/, int /*j*/) { return true; });
      } else if (last_packet > 0 && no_fixed_row &&
                 (fixed_in_any_lane & full_mask<last_packet>) == 0) {
        sweep_batch(rule, registers, sweeping, [&](int /*i*/, int /*level*/, int j) {
          return j < last_packet || !has_bit(fixed_columns, j);
        });
      } else {
        sweep_batch(rule, registers, sweeping, [&](int i, int level, int j) {
          return has_bit(row_moves(row + i - level) ? ~fixed_columns : 0U, j);
        });
      }
      advance(sweeping);
    }
  }

 private:
  /// Where a batch starts in the two rings.
  struct Slots {
    int value;
    int field;
  };

  /// The strip's first column. Nothing beyond a fixed column matters, so a strip that holds one
  /// has room to shift until it falls into a lane's last packet. The others then need no test.
  __device__ static int place_strip(const PassGeometry& geometry, int begin_column) {
    const int first = begin_column - strip_overlap<T>(geometry.depth);
    const auto lane_ending_at = [](Index fixed) {
      return (fixed & -Packet<T>::size) - last_packet;
    };
    const Range moving = geometry.moving_columns;
    if (moving.end < first + warp_size * columns) {
      const auto east_lane = static_cast<int>(lane_ending_at(moving.end));
      return east_lane - (east_lane - first + columns - 1) / columns * columns;
    }
    return static_cast<int>(max(Index{first}, lane_ending_at(moving.begin - 1)));
  }

  __device__ static int advanced(int slot, int rows, int ring_rows) {
    return slot + rows >= ring_rows ? slot + rows - ring_rows : slot + rows;
  }

  __device__ bool row_moves(int row) const { return holds(pass_.geometry.moving_rows, row); }
  __device__ bool meets_fixed_row(int first, int last) const {
    const auto begin = static_cast<int>(pass_.geometry.moving_rows.begin);
    const auto end = static_cast<int>(pass_.geometry.moving_rows.end);
    return (first < begin && begin <= last + 1) || (first <= end && end <= last);
  }
  __device__ Index pitch() const { return static_cast<int>(pass_.geometry.pitch); }

  __device__ Packet<T>* field_row(int slot, int field) const {
    return fields_ + (slot * Rule::field_count + field) * row_packets;
  }

  /// A job is one warp's width of one array. The thread that stores a packet also refills it.
  __device__ void copy_batches(int turn, Slots slots) const {
    const int step = (turn + Shape.prefetch) * batch_rows;
#pragma unroll 1
    for (int job = stage_; job < (1 + Rule::field_count) * Shape.packets; job += stages_) {
      const int packet = job % Shape.packets * warp_size + lane_id();
      const int column = first_column_ + packet * Packet<T>::size;
      const int field = job / Shape.packets - 1;
      if (Rule::field_count == 0 || field < 0) {
        Packet<T>* slot = values_ + slots.value * row_packets + packet;
        store((turn - stages_) * batch_rows, column, slot);
        load<row_packets>(pass_.source, step, first_row_ + step, column, slot);
      } else {
        load<Rule::field_count * row_packets>(pass_.fields[field], step, first_row_ + step - 1,
                                              column, field_row(slots.field, field) + packet);
      }
    }
  }

  /// Calls `copy(i)` for the rows `begin` to `end` of a batch, without a branch if that is all.
  template <class CopyRow>
  __device__ static void for_rows(int begin, int end, CopyRow copy) {
    if (begin <= 0 && end >= batch_rows) {
#pragma unroll
      for (int i = 0; i < batch_rows; ++i) copy(i);
    } else {
#pragma unroll 1
      for (int i = max(begin, 0); i < min(end, batch_rows); ++i) copy(i);
    }
  }

  /// What lies outside the field is left as it is: no cell of the tile depends on it.
  template <int SlotPitch>
  __device__ void load(const T* field, int step, int row, int column, Packet<T>* slot) const {
    const Range stored = pass_.geometry.stored_rows;
    if (!touches<T>(pass_.geometry.stored_columns, column)) return;
    const T* from = field + (row * pitch() + column);
    for_rows(static_cast<int>(stored.begin) - row,
             min(steps_ - step, static_cast<int>(stored.end) - row), [&](int i) {
               __pipeline_memcpy_async(slot + i * SlotPitch, from + i * pitch(), packet_bytes);
             });
  }

  __device__ void store(int step, int column, const Packet<T>* slot) const {
    const int depth = pass_.geometry.depth;
    if (column < begin_column_ || column >= end_column_) return;
    T* first = pass_.target + ((first_row_ + step - depth) * pitch() + column);
    const auto to = [&](int i) { return reinterpret_cast<Packet<T>*>(first + i * pitch()); };
    if (const int count = end_column_ - column; count < Packet<T>::size) {
      for_rows(2 * depth - step, steps_ - step,
               [&](int i) { store_front(to(i), slot[i * row_packets], count); });
    } else {
      for_rows(2 * depth - step, steps_ - step,
               [&](int i) { store_packet(to(i), slot[i * row_packets]); });
    }
  }

  /// `moves(i, level, j)` says whether cell j may change in the batch's step i.
  template <class Moves>
  __device__ __forceinline__ void sweep_batch(const Rule& rule, Registers& registers, Slots slots,
                                              Moves moves) const {
    const int lane_offset = lane_id() * Shape.packets;
    const auto read = [&](const Packet<T>* slot) {
      return unpack<T, Shape.packets>([&](int p) { return slot[lane_offset + p]; });
    };
#pragma unroll
    for (int i = 0; i < batch_rows; ++i) {
      typename Registers::FieldRows fields;
#pragma unroll
      for (int f = 0; f < Rule::field_count; ++f) {
        fields[f] = read(field_row(advanced(slots.field, i, Shape.field_ring_rows(stages_)), f));
      }
      Packet<T>* slot = values_ + (slots.value + i) * row_packets;
      const Row row = registers.step(rule, read(slot), fields,
                                     [&](int level, int j) { return moves(i, level, j); });
      pack(row, [&](int p, const Packet<T>& packet) { slot[lane_offset + p] = packet; });
    }
  }

  const Pass<T>& pass_;
  Packet<T>* values_;
  Packet<T>* fields_;
  int stage_;
  int stages_;
  int first_row_;
  int steps_;
  int first_column_;
  int begin_column_;
  int end_column_;
};

/// A block fills a multiprocessor with pipelines. A grid of fewer blocks than multiprocessors
/// therefore leaves whole ones free, which is what NCCL's kernels need in order to start.
/// The shape comes as `Tuning::shape`, because nvcc takes no class value as a kernel's argument.
template <SweepRule Rule, class Tuning>
__global__ void __launch_bounds__(Tuning::shape.warps* warp_size, 1)
    pipeline_kernel(const __grid_constant__ Rule rule,
                    const __grid_constant__ Pass<typename Rule::Value> pass, const Tiling tiling) {
  using T = typename Rule::Value;
  constexpr PipelineShape shape = Tuning::shape;
  const int stages = pass.geometry.depth / shape.levels;
  const int warp = warp_id();
  const int pipeline = warp / stages;
  const int pipelines = static_cast<int>(blockDim.x) / warp_size / stages;
  const auto blocks = static_cast<int>(gridDim.x);
  Packet<T>* ring =
      shared_packets<T>() + pipeline * shape.shared_packets(stages, Rule::field_count);

  for (int tile = pipeline * blocks + static_cast<int>(blockIdx.x); tile < tiling.count();
       tile += pipelines * blocks) {
    PipelineWarp<Rule, shape>(pass, tiling.tile(pass.geometry, tile), ring, warp % stages, stages)
        .run(rule, pipeline);
  }
}

}  // namespace halogrid::cuda
