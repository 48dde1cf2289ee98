#pragma once

#include <array>

#include "device/cuda_primitives.cuh"
#include "sweep/pass.hpp"

namespace halogrid::cuda {

/// Columns that a strip shares with each neighbour: the depth, in whole packets.
template <class T>
constexpr int strip_overlap(int depth) {
  return packet_start<T>(depth + Packet<T>::size - 1);
}

/// Tells the compiler that a product with it takes one instruction.
__device__ inline Index narrow_pitch(const PassGeometry& geometry) {
  return static_cast<int>(geometry.pitch);
}

/// Bit i says whether `first + i` lies just outside `moving`. Only those cells need be held
/// fixed, since they shield the moving ones from whatever happens further out.
template <int Bits>
__device__ unsigned fixed_mask(Range moving, int first) {
  const auto bit = [&](Index i) { return i >= 0 && i < Bits ? 1U << static_cast<int>(i) : 0U; };
  return bit(moving.begin - 1 - first) | bit(moving.end - first);
}

/// Carries a strip of columns through `Levels` sweeps in the registers of one warp. Each lane
/// holds `Columns` adjacent cells. Rows enter from south to north, and each leaves `Levels` steps
/// later. Every sweep spoils one more column at either end of the strip.
template <SweepRule Rule, int Columns, int Levels>
class Stage {
 public:
  using T = typename Rule::Value;
  using Row = std::array<T, Columns>;
  using FieldRows = std::array<Row, Rule::field_count>;

  /// Takes row i and the fields of row i - 1; returns row i - Levels after `Levels` sweeps.
  /// `moves(level, j)` says whether the lane's cell j in row i - 1 - level may change.
  template <class Moves>
  __device__ __forceinline__ Row step(const Rule& rule, Row row, const FieldRows& fields,
                                      Moves moves) {
#pragma unroll
    for (int level = Levels - 1; level > 0; --level) fields_[level] = fields_[level - 1];
    fields_[0] = fields;

#pragma unroll
    for (int level = 0; level < Levels; ++level) {
      const Row swept = sweep(rule, level, row);
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        const T before = center_[level][j];
        center_[level][j] = row[j];
        row[j] = moves(level, j) ? swept[j] : before;
      }
    }
    return row;
  }

 private:
  /// Keeps the compiler from computing a value any later. A patch's new row must come after the
  /// last use of the old one, or it needs registers of its own.
  __device__ __forceinline__ static void keep_order([[maybe_unused]] T& value) {
    if constexpr (Levels == 1 && std::is_same_v<T, float>) asm volatile("" : "+f"(value));
  }

  __device__ __forceinline__ Row sweep(const Rule& rule, int level, const Row& north) {
    const Row& center = center_[level];
    const Row behind = behind_[level];
    const T beyond_east = __shfl_down_sync(all_lanes, center.front(), 1);
    const T beyond_west =
        __shfl_up_sync(all_lanes, PairSumRule<Rule> ? behind.back() : center.back(), 1);
    Row swept;
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
      const T east = j + 1 < Columns ? center[j + 1] : beyond_east;
      const T west = j > 0 ? center[j - 1] : beyond_west;
      if constexpr (PairSumRule<Rule>) {
        const T north_east = north[j] + east;
        swept[j] = rule.from_pair_sums(north_east, j > 0 ? behind[j - 1] : beyond_west, center[j]);
        behind_[level][j] = north_east;
      } else if constexpr (RowByRowRule<Rule>) {
        swept[j] = rule.add_row(behind[j], west, center[j], east);
        behind_[level][j] = rule.from_south(center[j]);
        keep_order(swept[j]);
        keep_order(behind_[level][j]);
      } else {
        std::array<T, Rule::field_count> fields;
#pragma unroll
        for (int f = 0; f < Rule::field_count; ++f) fields[f] = fields_[level][f][j];
        swept[j] = rule({center[j], west, east, behind[j], north[j]}, fields);
        behind_[level][j] = center[j];
      }
    }
    if constexpr (RowByRowRule<Rule>) {
#pragma unroll
      for (int j = 0; j < Columns; ++j) {
        swept[j] = rule.add_north(swept[j], north[j]);
        keep_order(swept[j]);
      }
    }
    return swept;
  }

  std::array<Row, Levels> center_{};
  /// The row south of `center_`, or what the rule has made of it.
  std::array<Row, Levels> behind_{};
  std::array<FieldRows, Levels> fields_{};
};

}  // namespace halogrid::cuda
