#pragma once

#include <cuda_pipeline_primitives.h>

#include "sweep/rings.cuh"
#include "sweep/strip.cuh"

namespace halogrid::cuda {

/// Moves a pipeline's rows between global memory and its rings, each thread a packet at a time.
/// Every warp calls it before and after the barrier that starts a turn.
template <SweepRule Rule, PipelineShape Shape>
class PacketConveyor {
  using T = typename Rule::Value;
  static constexpr int row_packets = Shape.row_packets();

 public:
  __device__ PacketConveyor(const Pass<T>& pass, Rings<Rule, Shape> rings, int stage)
      : pass_(pass), rings_(rings), stage_(stage) {}

  __device__ void before_barrier() const { __pipeline_wait_prior(Shape.prefetch - 1); }

  /// A job is one warp's width of one array. The thread that stores a packet also refills it.
  __device__ void after_barrier(const Strip<T, Shape>& strip, int turn, Slots oldest) const {
    const int step = (turn + Shape.prefetch) * Shape.batch_rows;
    const int row = strip.first_row + step;
#pragma unroll 1
    for (int job = stage_; job < (1 + Rule::field_count) * Shape.packets; job += rings_.stages) {
      const int packet = job % Shape.packets * warp_size + lane_id();
      const int column = strip.first_column + packet * Packet<T>::size;
      const int field = job / Shape.packets - 1;
      if (Rule::field_count == 0 || field < 0) {
        Packet<T>* slot = rings_.value_row(oldest.value) + packet;
        store(strip, (turn - rings_.stages) * Shape.batch_rows, column, slot);
        load<row_packets>(strip, pass_.source, step, row, column, slot);
      } else {
        load<Rule::field_count * row_packets>(strip, pass_.fields[field], step, row - 1, column,
                                              rings_.field_row(oldest.field, field) + packet);
      }
    }
    __pipeline_commit();
  }

  __device__ void end_strip(const Strip<T, Shape>& /*strip*/) const {}

 private:
  template <int SlotPitch>
  __device__ void load(const Strip<T, Shape>& strip, const T* field, int step, int row, int column,
                       Packet<T>* slot) const {
    if (!touches<T>(pass_.geometry.stored_columns, column)) return;
    const Index pitch = narrow_pitch(pass_.geometry);
    const T* from = field + (row * pitch + column);
    strip.rows_to_load(pass_.geometry, step, row).for_each([&](int i) {
      __pipeline_memcpy_async(slot + i * SlotPitch, from + i * pitch, packet_bytes);
    });
  }

  __device__ void store(const Strip<T, Shape>& strip, int step, int column,
                        const Packet<T>* slot) const {
    if (column < strip.begin_column || column >= strip.end_column) return;
    const Index pitch = narrow_pitch(pass_.geometry);
    T* first = pass_.target + ((strip.first_row + step - pass_.geometry.depth) * pitch + column);
    const auto to = [&](int i) { return reinterpret_cast<Packet<T>*>(first + i * pitch); };
    const auto rows = strip.rows_to_store(pass_.geometry, step);
    if (const int count = strip.end_column - column; count < Packet<T>::size) {
      rows.for_each([&](int i) { store_front(to(i), slot[i * row_packets], count); });
    } else {
      rows.for_each([&](int i) { store_packet(to(i), slot[i * row_packets]); });
    }
  }

  const Pass<T>& pass_;
  Rings<Rule, Shape> rings_;
  int stage_;
};

}  // namespace halogrid::cuda
