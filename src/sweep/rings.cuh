#pragma once

#include "sweep/shapes.cuh"

namespace halogrid::cuda {

/// Where a batch starts in the two rings.
struct Slots {
  int value;
  int field;
};

/// A pipeline's shared memory: a ring of rows of values, and one of rows of the rule's fields.
template <SweepRule Rule, PipelineShape Shape>
struct Rings {
  using T = typename Rule::Value;

  Packet<T>* memory;
  int stages;

  [[nodiscard]] __device__ int value_rows() const { return Shape.value_ring_rows(stages); }
  [[nodiscard]] __device__ int field_rows() const { return Shape.field_ring_rows(stages); }

  [[nodiscard]] __device__ Packet<T>* value_row(int slot) const {
    return memory + slot * Shape.row_packets();
  }
  [[nodiscard]] __device__ Packet<T>* field_row(int slot, int field) const {
    return value_row(value_rows() + slot * Rule::field_count + field);
  }
  /// See `PipelineShape::spare_packets`.
  [[nodiscard]] __device__ void* spare() const { return field_row(field_rows(), 0); }

  [[nodiscard]] __device__ Slots advanced(Slots slots, int rows) const {
    const auto wrapped = [](int slot, int ring_rows) {
      return slot >= ring_rows ? slot - ring_rows : slot;
    };
    return {wrapped(slots.value + rows, value_rows()), wrapped(slots.field + rows, field_rows())};
  }
  [[nodiscard]] __device__ Slots batch_before(Slots slots) const {
    return {(slots.value == 0 ? value_rows() : slots.value) - Shape.batch_rows,
            (slots.field == 0 ? field_rows() : slots.field) - Shape.batch_rows};
  }
};

}  // namespace halogrid::cuda
