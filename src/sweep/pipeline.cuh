#pragma once

#include <array>

#include <cuda_pipeline_primitives.h>

#include "sweep/pass.hpp"
#include "sweep/stage.cuh"
#include "sweep/tiling.hpp"

namespace halogrid::cuda {

/// The compile-time form of a sweep kernel.
struct KernelShape {
  /// Packets per lane and row. An odd number keeps shared memory free of bank conflicts.
  int packets;
  /// Sweeps that one warp holds in its registers.
  int levels;
  /// Warps in the longest pipeline.
  int stages;
  /// Rows between barriers. The compiler unrolls them, which saves moves between registers.
  int batch_rows;
  /// Batches on their way from global memory.
  int prefetch;
  /// Warps in a block, which sets the registers that each may use.
  int warps;

  [[nodiscard]] constexpr int row_packets() const { return packets * warp_size; }
  [[nodiscard]] constexpr int value_ring_rows(int used_stages) const {
    return (prefetch + used_stages) * batch_rows;
  }
  /// Longer than the ring of values, because each stage lags `levels` rows behind the last.
  [[nodiscard]] constexpr int field_ring_rows(int used_stages) const {
    return value_ring_rows(used_stages) +
           static_cast<int>(round_up((used_stages - 1) * levels, batch_rows));
  }
  [[nodiscard]] constexpr int pipeline_packets(int used_stages, int field_count) const {
    return (value_ring_rows(used_stages) + field_count * field_ring_rows(used_stages)) *
           row_packets();
  }
};

/// Columns that a strip shares with each neighbour.
template <class T>
constexpr int strip_overlap(int depth) {
  return (depth + Packet<T>::size - 1) & -Packet<T>::size;
}

/// One warp's part in sweeping a tile. The warps of a pipeline share a ring of rows in shared
/// memory. In each turn they store the oldest batch of rows and load a new one in its place,
/// while every warp takes one of the batches between through its own `Stage`, in place.
template <SweepRule Rule, KernelShape Shape>
class PipelineWarp {
  using T = typename Rule::Value;
  static constexpr int columns = Shape.packets * Packet<T>::size;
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
        lane_(threadIdx.x % warp_size),
        first_row_(tile.rows.begin - pass.geometry.depth),
        steps_(tile.rows.size() + 2 * pass.geometry.depth),
        first_column_(tile.columns.begin - strip_overlap<T>(pass.geometry.depth)),
        end_column_(tile.columns.end) {
#pragma unroll
    for (int j = 0; j < columns; ++j) {
      if (holds(pass.geometry.moving_columns, first_column_ + lane_ * columns + j)) {
        moving_cells_ |= 1U << j;
      }
    }
    has_fixed_columns_ = __any_sync(all_lanes, moving_cells_ != (1U << columns) - 1);
  }

  /// `barrier` is the number of a hardware barrier that only this pipeline uses.
  __device__ void run(const Rule& rule, int barrier) {
    const int batches = (steps_ + batch_rows - 1) / batch_rows;
    // Earlier rows lie outside the region that the previous stages have made valid.
    const int first_batch = 2 * stage_ * Shape.levels / batch_rows;
    const int value_rows = Shape.value_ring_rows(stages_);
    const int field_rows = Shape.field_ring_rows(stages_);
    int load_slot = 0;
    int field_load_slot = 0;
    int sweep_slot = first_batch * batch_rows % value_rows;
    int field_sweep_slot =
        (first_batch * batch_rows - stage_ * Shape.levels + field_rows) % field_rows;
    Registers registers;

    for (int turn = -Shape.prefetch; turn < batches + stages_; ++turn) {
      __pipeline_wait_prior(Shape.prefetch - 1);
      asm volatile("bar.sync %0, %1;" : : "r"(barrier), "r"(stages_ * warp_size) : "memory");

      // A job is one warp's width of one array. The thread that stores a packet also refills it.
#pragma unroll 1
      for (int job = stage_; job < (1 + Rule::field_count) * Shape.packets; job += stages_) {
        const int packet = job % Shape.packets * warp_size + lane_;
        const int field = job / Shape.packets - 1;
        const int step = (turn + Shape.prefetch) * batch_rows;
        if (Rule::field_count == 0 || field < 0) {
          Packet<T>* slot = values_ + load_slot * row_packets;
          store((turn - stages_) * batch_rows, slot, packet);
          load<row_packets>(pass_.source, step, first_row_ + step, slot, packet);
        } else {
          load<Rule::field_count * row_packets>(pass_.fields[field], step, first_row_ + step - 1,
                                                field_row(field_load_slot, field), packet);
        }
      }
      __pipeline_commit();
      load_slot = advanced(load_slot, batch_rows, value_rows);
      field_load_slot = advanced(field_load_slot, batch_rows, field_rows);

      const int batch = turn - stage_;
      if (batch < first_batch || batch >= batches) continue;
      // The row that level 0 produces in the batch's first step.
      const int row = first_row_ + batch * batch_rows - stage_ * Shape.levels - 1;
      if (has_fixed_columns_ || !row_moves(row - Shape.levels + 1) ||
          !row_moves(row + batch_rows - 1)) {
        sweep_batch<true>(rule, registers, row, sweep_slot, field_sweep_slot);
      } else {
        sweep_batch<false>(rule, registers, row, sweep_slot, field_sweep_slot);
      }
      sweep_slot = advanced(sweep_slot, batch_rows, value_rows);
      field_sweep_slot = advanced(field_sweep_slot, batch_rows, field_rows);
    }
  }

 private:
  __device__ static int advanced(int slot, int rows, int ring_rows) {
    return slot + rows >= ring_rows ? slot + rows - ring_rows : slot + rows;
  }

  __device__ static bool holds(Range range, int i) {
    return static_cast<int>(range.begin) <= i && i < static_cast<int>(range.end);
  }

  __device__ bool row_moves(int row) const { return holds(pass_.geometry.moving_rows, row); }

  __device__ int pitch() const { return static_cast<int>(pass_.geometry.pitch); }

  /// What lies outside the field is left as it is: no cell of the tile depends on it.
  template <int SlotPitch>
  __device__ void load(const T* field, int step, int row, Packet<T>* slot, int packet) const {
    const PassGeometry& geometry = pass_.geometry;
    const int column = first_column_ + packet * Packet<T>::size;
    if (column + Packet<T>::size <= static_cast<int>(geometry.stored_columns.begin) ||
        column >= static_cast<int>(geometry.stored_columns.end)) {
      return;
    }
    const T* from = field + (Index{row} * pitch() + column);
    const auto load_row = [&](int i) {
      __pipeline_memcpy_async(slot + packet + i * SlotPitch, from + Index{i} * pitch(),
                              packet_bytes);
    };
    const int begin = max(0, static_cast<int>(geometry.stored_rows.begin) - row);
    const int end =
        min(min(batch_rows, steps_ - step), static_cast<int>(geometry.stored_rows.end) - row);
    if (end - begin == batch_rows) {
#pragma unroll
      for (int i = 0; i < batch_rows; ++i) load_row(i);
    } else {
#pragma unroll 1
      for (int i = begin; i < end; ++i) load_row(i);
    }
  }

  __device__ void store(int step, const Packet<T>* slot, int packet) const {
    const int depth = pass_.geometry.depth;
    const int column = first_column_ + packet * Packet<T>::size;
    if (column < first_column_ + strip_overlap<T>(depth) || column >= end_column_) return;
    T* to = pass_.target + (Index{first_row_ + step - depth} * pitch() + column);
    const Packet<T>* from = slot + packet;
    const auto target = [&](int i) {
      return reinterpret_cast<Packet<T>*>(to + Index{i} * pitch());
    };
    const int begin = max(0, 2 * depth - step);
    const int end = min(batch_rows, steps_ - step);
    if (column + Packet<T>::size > end_column_) {
#pragma unroll 1
      for (int i = begin; i < end; ++i) {
#pragma unroll
        for (int j = 0; j < Packet<T>::size - 1; ++j) {
          if (column + j < end_column_) target(i)->values[j] = from[i * row_packets].values[j];
        }
      }
    } else if (end - begin == batch_rows) {
#pragma unroll
      for (int i = 0; i < batch_rows; ++i) store_packet(target(i), from[i * row_packets]);
    } else {
#pragma unroll 1
      for (int i = begin; i < end; ++i) store_packet(target(i), from[i * row_packets]);
    }
  }

  __device__ Packet<T>* field_row(int slot, int field) const {
    return fields_ + (slot * Rule::field_count + field) * row_packets;
  }

  __device__ Row read(const Packet<T>* slot) const {
    Row row;
#pragma unroll
    for (int p = 0; p < Shape.packets; ++p) {
      const Packet<T> packet = slot[lane_ * Shape.packets + p];
#pragma unroll
      for (int j = 0; j < Packet<T>::size; ++j) row[p * Packet<T>::size + j] = packet.values[j];
    }
    return row;
  }

  __device__ void write(Packet<T>* slot, const Row& row) const {
#pragma unroll
    for (int p = 0; p < Shape.packets; ++p) {
      Packet<T> packet;
#pragma unroll
      for (int j = 0; j < Packet<T>::size; ++j) packet.values[j] = row[p * Packet<T>::size + j];
      slot[lane_ * Shape.packets + p] = packet;
    }
  }

  template <bool HasFixedCells>
  __device__ __forceinline__ void sweep_batch(const Rule& rule, Registers& registers, int first_row,
                                              int slot, int field_slot) const {
#pragma unroll
    for (int i = 0; i < batch_rows; ++i) {
      typename Registers::FieldRows fields;
#pragma unroll
      for (int f = 0; f < Rule::field_count; ++f) {
        fields[f] = read(field_row(advanced(field_slot, i, Shape.field_ring_rows(stages_)), f));
      }
      const auto moves = [&](int level, int j) {
        if constexpr (!HasFixedCells) return true;
        return ((row_moves(first_row + i - level) ? moving_cells_ : 0U) & (1U << j)) != 0;
      };
      Packet<T>* row = values_ + (slot + i) * row_packets;
      write(row, registers.step(rule, read(row), fields, moves));
    }
  }

  const Pass<T>& pass_;
  Packet<T>* values_;
  Packet<T>* fields_;
  int stage_;
  int stages_;
  int lane_;
  int first_row_;
  int steps_;
  int first_column_;
  int end_column_;
  unsigned moving_cells_ = 0;
  bool has_fixed_columns_;
};

/// A block fills a multiprocessor with pipelines. A grid of fewer blocks than multiprocessors
/// therefore leaves whole ones free, which is what NCCL's kernels need in order to start.
/// The shape comes as `Tuning::shape`, because nvcc takes no class value as a kernel's argument.
template <SweepRule Rule, class Tuning>
__global__ void __launch_bounds__(Tuning::shape.warps* warp_size, 1)
    sweep_kernel(const __grid_constant__ Rule rule,
                 const __grid_constant__ Pass<typename Rule::Value> pass, const Tiling tiling) {
  using T = typename Rule::Value;
  constexpr KernelShape shape = Tuning::shape;
  extern __shared__ uint4 shared_memory[];

  const int stages = pass.geometry.depth / shape.levels;
  // The shuffle tells the compiler that all lanes agree, so that it uses uniform registers.
  const int warp = __shfl_sync(all_lanes, threadIdx.x / warp_size, 0);
  const int pipeline = warp / stages;
  const int pipelines = blockDim.x / warp_size / stages;
  Packet<T>* ring = reinterpret_cast<Packet<T>*>(shared_memory) +
                    pipeline * shape.pipeline_packets(stages, Rule::field_count);

  for (int tile = pipeline * gridDim.x + blockIdx.x; tile < tiling.count();
       tile += pipelines * gridDim.x) {
    PipelineWarp<Rule, shape>(pass, tiling.tile(pass.geometry, tile), ring, warp % stages, stages)
        .run(rule, pipeline);
  }
}

}  // namespace halogrid::cuda
