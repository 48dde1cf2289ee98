#pragma once

#include <type_traits>

#include "sweep/bulk_conveyor.cuh"
#include "sweep/packet_conveyor.cuh"

namespace halogrid::cuda {

/// One warp's part in sweeping tiles. The warps of a pipeline share a ring of rows in shared
/// memory. In each turn a conveyor stores the oldest batch of rows and loads a new one, while
/// every warp takes one of the batches between through its own `Stage`, in place.
template <SweepRule Rule, PipelineShape Shape>
class PipelineWarp {
  using T = typename Rule::Value;
  using Cells = Strip<T, Shape>;
  static constexpr int columns = Cells::lane_columns;
  static constexpr int last_packet = Cells::last_packet;
  static constexpr int batch_rows = Shape.batch_rows;
  using Registers = Stage<Rule, columns, Shape.levels>;
  using Row = typename Registers::Row;
  using Conveyor = std::conditional_t<Shape.bulk_copies && has_bulk_copies,
                                      BulkConveyor<Rule, Shape>, PacketConveyor<Rule, Shape>>;

 public:
  /// `barrier` is the number of a hardware barrier that only this pipeline uses.
  __device__ PipelineWarp(const Pass<T>& pass, Rings<Rule, Shape> rings, int stage, int barrier)
      : geometry_(pass.geometry),
        rings_(rings),
        conveyor_(pass, rings, stage),
        stage_(stage),
        barrier_(barrier) {}

  __device__ void sweep(const Rule& rule, Tile tile) {
    const Cells strip(geometry_, tile);
    const unsigned fixed_columns =
        fixed_mask<columns>(geometry_.moving_columns, strip.first_column + lane_id() * columns);
    const unsigned fixed_in_any_lane = __reduce_or_sync(all_lanes, fixed_columns);
    // Earlier rows lie outside the region that the previous stages have made valid.
    const int first_batch = 2 * stage_ * Shape.levels / batch_rows;
    const int field_rows = rings_.field_rows();
    Slots oldest{0, 0};
    Slots sweeping{first_batch * batch_rows % rings_.value_rows(),
                   (first_batch * batch_rows - stage_ * Shape.levels + field_rows) % field_rows};
    Registers registers;

    for (int turn = -Shape.prefetch; turn < strip.batches() + rings_.stages; ++turn) {
      conveyor_.before_barrier();
      asm volatile("bar.sync %0, %1;" : : "r"(barrier_), "r"(rings_.stages * warp_size) : "memory");
      conveyor_.after_barrier(strip, turn, oldest);
      oldest = rings_.advanced(oldest, batch_rows);

      const int batch = turn - stage_;
      if (batch < first_batch || batch >= strip.batches()) continue;
      // The row that level 0 produces in the batch's first step.
      const int row = strip.first_row + batch * batch_rows - stage_ * Shape.levels - 1;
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
      sweeping = rings_.advanced(sweeping, batch_rows);
    }
    conveyor_.end_strip(strip);
  }

 private:
  __device__ bool row_moves(int row) const { return holds(geometry_.moving_rows, row); }
  __device__ bool meets_fixed_row(int first, int last) const {
    const auto begin = static_cast<int>(geometry_.moving_rows.begin);
    const auto end = static_cast<int>(geometry_.moving_rows.end);
    return (first < begin && begin <= last + 1) || (first <= end && end <= last);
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
      for (int f = 0; f < Rule::field_count; ++f)
        fields[f] = read(rings_.field_row(rings_.advanced(slots, i).field, f));
      Packet<T>* slot = rings_.value_row(slots.value + i);
      const Row row = registers.step(rule, read(slot), fields,
                                     [&](int level, int j) { return moves(i, level, j); });
      pack(row, [&](int p, const Packet<T>& packet) { slot[lane_offset + p] = packet; });
    }
  }

  const PassGeometry& geometry_;
  Rings<Rule, Shape> rings_;
  Conveyor conveyor_;
  int stage_;
  int barrier_;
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
  Packet<T>* memory =
      shared_packets<T>() + pipeline * shape.shared_packets(stages, Rule::field_count);
  // Stages differ in their work, so each scheduler gets several kinds.
  PipelineWarp<Rule, shape> own(pass, {memory, stages}, (warp + pipeline) % stages, pipeline);

  for (int tile = pipeline * blocks + static_cast<int>(blockIdx.x); tile < tiling.count();
       tile += pipelines * blocks) {
    own.sweep(rule, tiling.tile(pass.geometry, tile));
  }
}

}  // namespace halogrid::cuda
