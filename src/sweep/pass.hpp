#pragma once

#include <array>
#include <concepts>

#include "runtime/index.hpp"

namespace halogrid {

/// A cell's value and those of its four neighbours.
template <class T>
struct Neighbourhood {
  T center;
  T west;
  T east;
  T south;
  T north;
};

/// Gives a cell's next value from its neighbourhood and from its entry in each of `field_count`
/// constant fields, in `operations` arithmetic instructions.
template <class Rule>
concept SweepRule = requires(const Rule rule, Neighbourhood<typename Rule::Value> x,
                             std::array<typename Rule::Value, Rule::field_count> fields) {
  { rule(x, fields) } -> std::same_as<typename Rule::Value>;
  { Rule::operations } -> std::convertible_to<int>;
};

/// A rule that sees its neighbours only as north + east and south + west. The first sum of cell
/// (i, j) is the second of cell (i + 1, j + 1), so a kernel need only form it once.
template <class Rule>
concept PairSumRule = SweepRule<Rule> && requires(const Rule rule, typename Rule::Value value) {
  rule.from_pair_sums(value, value, value);
};

/// A rule that adds up a neighbourhood from south to north, so that a kernel can be done with a row
/// before it overwrites it.
template <class Rule>
concept RowByRowRule = SweepRule<Rule> && requires(const Rule rule, typename Rule::Value value) {
  rule.add_north(rule.add_row(rule.from_south(value), value, value, value), value);
};

inline constexpr int max_rule_fields = 5;

/// Where a pass reads and writes. Row 0 is the rank's first own row.
struct PassGeometry {
  Index width = 0;
  Index pitch = 0;
  Range stored_rows;
  Range stored_columns;
  /// The cells just outside these two ranges keep their value, which is how boundary values enter.
  Range moving_rows;
  Range moving_columns;
  /// The rows to produce. The second band is empty or as high as the first.
  std::array<Range, 2> bands;
  /// The number of sweeps. The source must be current this far around the bands.
  int depth = 1;
};

/// Several sweeps in one trip through memory. Each pointer is to cell (0, 0) of a field.
template <class T>
struct Pass {
  PassGeometry geometry;
  const T* source = nullptr;
  T* target = nullptr;
  std::array<const T*, max_rule_fields> fields{};
};

/// The depths that a kernel offers: up to `step`, and multiples of `step` up to `deepest`.
struct PassDepths {
  int step = 1;
  int deepest = 1;

  /// The deepest pass of at most `sweeps` sweeps.
  [[nodiscard]] constexpr int up_to(Index sweeps) const {
    const auto depth = static_cast<int>(std::min<Index>(sweeps, deepest));
    return depth < step ? depth : depth - depth % step;
  }
};

}  // namespace halogrid
