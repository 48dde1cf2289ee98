#pragma once

#include "device/cuda_bulk_copy.cuh"
#include "sweep/rings.cuh"
#include "sweep/strip.cuh"

namespace halogrid::cuda {

/// Like `PacketConveyor`, but whole rows travel by bulk copies, which leaves the warps to sweep. A
/// store reads its rows in its own time, so they are refilled one turn later.
template <SweepRule Rule, PipelineShape Shape>
class BulkConveyor {
  using T = typename Rule::Value;
  using Cells = Strip<T, Shape>;
  /// More than there are batches on their way.
  static constexpr int arrival_count = 4;
  static_assert(Shape.prefetch > 1 && Shape.prefetch <= arrival_count);
  static_assert(arrival_count * sizeof(Arrival) <= Shape.spare_packets() * packet_bytes);

 public:
  __device__ BulkConveyor(const Pass<T>& pass, Rings<Rule, Shape> rings, int stage)
      : pass_(pass), rings_(rings), stage_(stage) {
    if (publishes() && lane_id() < arrival_count) arrival(lane_id()).initialise();
  }

  /// The last stage is the last to write each row, and the barriers order the others before it.
  __device__ void before_barrier() const {
    if (publishes()) publish_to_bulk_copies();
    if (stores()) await_bulk_stores();
  }

  __device__ void after_barrier(const Cells& strip, int turn, Slots oldest) const {
    if (stores() && turn >= rings_.stages) store(strip, turn - rings_.stages, oldest.value);
    const int next = turn + Shape.prefetch - 1;
    if (loads() && next >= 0 && next < strip.batches())
      load(strip, next, rings_.batch_before(oldest));
    if (stage_ == 0 && turn >= 0 && turn < strip.batches()) {
      const unsigned batch = earlier_batches_ + turn;
      arrival(batch).wait(batch / arrival_count);
    }
  }

  __device__ void end_strip(const Cells& strip) {
    await_bulk_stores();
    earlier_batches_ += strip.batches();
  }

 private:
  // In the longest pipelines, each warp has one duty. The first waits for the rows that it sweeps.
  [[nodiscard]] __device__ bool loads() const { return stage_ == rings_.stages / 4; }
  [[nodiscard]] __device__ bool stores() const { return stage_ == rings_.stages / 2; }
  [[nodiscard]] __device__ bool publishes() const { return stage_ == rings_.stages - 1; }

  [[nodiscard]] __device__ Arrival& arrival(unsigned batch) const {
    return static_cast<Arrival*>(rings_.spare())[batch % arrival_count];
  }

  __device__ static T* cell(const Cells& strip, Packet<T>* row, int column) {
    return reinterpret_cast<T*>(row) + (column - strip.first_column);
  }

  __device__ void load(const Cells& strip, int batch, Slots slots) const {
    const Range stored = pass_.geometry.stored_columns;
    const int west = max(strip.first_column, packet_start<T>(static_cast<int>(stored.begin)));
    const int east = min(strip.first_column + Cells::columns,
                         packet_start<T>(static_cast<int>(stored.end) + Packet<T>::size - 1));
    const int bytes = (east - west) * static_cast<int>(sizeof(T));
    const int step = batch * Shape.batch_rows;
    const int row = strip.first_row + step;
    const auto rows = strip.rows_to_load(pass_.geometry, step, row);
    const auto field_rows = strip.rows_to_load(pass_.geometry, step, row - 1);
    const Index pitch = narrow_pitch(pass_.geometry);
    const Index first = row * pitch + west;
    if (!is_elected_lane()) return;

    Arrival& group = arrival(earlier_batches_ + batch);
    group.expect((rows.count() + Rule::field_count * field_rows.count()) * bytes);
    rows.for_each([&](int i) {
      group.load(cell(strip, rings_.value_row(slots.value + i), west),
                 pass_.source + first + i * pitch, bytes);
    });
#pragma unroll
    for (int f = 0; f < Rule::field_count; ++f) {
      field_rows.for_each([&](int i) {
        group.load(cell(strip, rings_.field_row(slots.field + i, f), west),
                   pass_.fields[f] + first + (i - 1) * pitch, bytes);
      });
    }
  }

  __device__ void store(const Cells& strip, int batch, int slot) const {
    const int step = batch * Shape.batch_rows;
    const auto rows = strip.rows_to_store(pass_.geometry, step);
    const Index pitch = narrow_pitch(pass_.geometry);
    const T* from = cell(strip, rings_.value_row(slot), strip.begin_column);
    T* to = pass_.target +
            ((strip.first_row + step - pass_.geometry.depth) * pitch + strip.begin_column);
    const int width = strip.end_column - strip.begin_column;
    const int whole = packet_start<T>(width);
    if (whole > 0 && is_elected_lane()) {
      rows.for_each([&](int i) {
        bulk_store(to + i * pitch, from + i * Cells::columns, whole * static_cast<int>(sizeof(T)));
      });
      commit_bulk_stores();
    }
    // The grid may end within a packet.
    if (const int j = whole + lane_id(); whole < width && j < width)
      rows.for_each([&](int i) { to[i * pitch + j] = from[i * Cells::columns + j]; });
  }

  const Pass<T>& pass_;
  Rings<Rule, Shape> rings_;
  int stage_;
  unsigned earlier_batches_ = 0;
};

}  // namespace halogrid::cuda
