#pragma once

#include <algorithm>

#include "device/cuda_primitives.cuh"
#include "sweep/pass.hpp"

// The compile-time forms of the kernels, and which of them suit a rule and a GPU. Depths of 20
// divide the usual 100 sweeps per check.

namespace halogrid::cuda {

struct PipelineShape {
  /// Packets per lane and row. An odd number keeps shared memory free of bank conflicts.
  int packets;
  /// Sweeps that one warp holds in its registers.
  int levels;
  /// Warps in the longest pipeline.
  int stages;
  /// Rows between barriers. They are unrolled, and at `levels + 1` no value changes its register.
  int batch_rows;
  /// Batches on their way from global memory. With bulk copies, one of them is on its way to it.
  int prefetch;
  /// Warps in a block, which sets the registers that each may use.
  int warps;
  /// Whether rows travel by bulk copies, on a GPU that has those.
  bool bulk_copies = false;

  [[nodiscard]] constexpr int row_packets() const { return packets * warp_size; }
  /// Behind the rings, for `BulkConveyor`. A whole cache line keeps the next rings aligned.
  [[nodiscard]] constexpr int spare_packets() const { return bulk_copies ? 8 : 0; }
  [[nodiscard]] constexpr int value_ring_rows(int used_stages) const {
    return (prefetch + used_stages) * batch_rows;
  }
  /// Longer than the ring of values, because each stage lags `levels` rows behind the last.
  [[nodiscard]] constexpr int field_ring_rows(int used_stages) const {
    const int lag_batches = ((used_stages - 1) * levels + batch_rows - 1) / batch_rows;
    return value_ring_rows(used_stages) + lag_batches * batch_rows;
  }
  [[nodiscard]] constexpr int shared_packets(int used_stages, int field_count) const {
    return (value_ring_rows(used_stages) + field_count * field_ring_rows(used_stages)) *
               row_packets() +
           spare_packets();
  }
  /// How many pipelines a block with `shared_bytes` holds.
  [[nodiscard]] constexpr int pipelines(int used_stages, int field_count, int shared_bytes) const {
    return std::min(warps / used_stages,
                    shared_bytes / (shared_packets(used_stages, field_count) * packet_bytes));
  }
};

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

template <SweepRule Rule>
inline constexpr bool has_wide_values = sizeof(typename Rule::Value) == 8;

/// The fastest shape where shared memory is ample.
template <SweepRule Rule>
constexpr PipelineShape deep_shape() {
  // In the order packets, levels, stages, batch_rows, prefetch, warps, bulk_copies.
  if (Rule::field_count > 1)
    return has_wide_values<Rule> ? PipelineShape{1, 6, 2, 4, 1, 8}
                                 : PipelineShape{1, 5, 4, 5, 1, 8};
  if (Rule::field_count == 1) return {3, 5, 4, 5, 2, 8, true};
  // A third warp on each scheduler hides the latency of the f64 units.
  if (has_wide_values<Rule>) return {3, 5, 4, PairSumRule<Rule> ? 6 : 4, 2, 12, true};
  // Longer batches make more code, which slows mid-sized grids, where every kind of batch runs.
  return {3, 5, 4, Rule::operations > 3 ? 3 : 4, 3, 8, true};
}

/// For a rule with fields, whose rings are long: fewer rows in shared memory for each warp.
template <SweepRule Rule>
constexpr PipelineShape compact_shape() {
  if (Rule::field_count == 1) return {3, 5, 4, 3, 2, 8};
  return has_wide_values<Rule> ? PipelineShape{1, 4, 3, 4, 1, 12} : PipelineShape{1, 5, 3, 4, 1, 8};
}

/// The warps that make a pass of full depth on a GPU whose blocks may have `shared_bytes`.
template <SweepRule Rule>
constexpr int running_warps(const PipelineShape& shape, int shared_bytes) {
  return shape.stages * shape.pipelines(shape.stages, Rule::field_count, shared_bytes);
}

/// True where the deep shape lacks the memory for all its warps, and the compact one runs more.
template <SweepRule Rule>
constexpr bool prefers_compact_shape(int shared_bytes) {
  const int deep_warps = running_warps<Rule>(deep_shape<Rule>(), shared_bytes);
  return Rule::field_count > 0 && deep_warps < deep_shape<Rule>().warps &&
         deep_warps < running_warps<Rule>(compact_shape<Rule>(), shared_bytes);
}

/// For fewer sweeps than one stage of the deep kernel holds.
template <SweepRule Rule>
constexpr PipelineShape shallow_shape() {
  return {.packets = deep_shape<Rule>().packets,
          .levels = 1,
          .stages = deep_shape<Rule>().levels - 1,
          .batch_rows = 4,
          .prefetch = 2,
          .warps = 8};
}

template <SweepRule Rule>
constexpr PatchShape small_patch_shape() {
  // In the order packets, rows, warps.
  if (Rule::field_count > 1) return {1, 8, 8};
  if (Rule::field_count == 1) return {1, 12, 12};
  return has_wide_values<Rule> ? PatchShape{2, 8, 12} : PatchShape{1, 8, 16};
}

/// As many cells as a multiprocessor's registers hold.
inline constexpr PatchShape large_patch_shape{2, 17, 12};

/// Other rules need more registers than that leaves, and in f64 pipelines are as fast.
template <SweepRule Rule>
inline constexpr bool suits_large_patches =
    (PairSumRule<Rule> || RowByRowRule<Rule>) && !has_wide_values<Rule>;

}  // namespace halogrid::cuda
