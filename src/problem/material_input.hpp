#pragma once

#include <cstdint>
#include <optional>

#include "problem/input.hpp"
#include "problem/material.hpp"

namespace halogrid {

enum class ConditionKind : std::uint8_t { fixed_value, given_inflow };

struct SideCondition {
  ConditionKind kind = ConditionKind::given_inflow;
  /// For each face: u on it, or the inflow per unit length.
  InputValues values;
};

/// A material as its user states it.
struct MaterialInput {
  InputLayout layout;
  CellSize cell_size;
  /// Along x, and along y too unless there is a `conductivity_y`.
  InputValues conductivity;
  std::optional<InputValues> conductivity_y;
  /// Per unit area.
  InputValues source;
  /// 0 marks an obstacle.
  InputValues active{.name = "active", .scalar = 1};
  InputValues start;
  /// A periodic side must keep the default, which adds nothing.
  PerTerm<SideCondition> sides;
};

}  // namespace halogrid
