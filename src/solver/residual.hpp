#pragma once

#include <array>
#include <type_traits>

#include "solver/jacobi_rules.hpp"

namespace halogrid {

/// What the fields hold of one cell's equation.
template <class T, int FieldCount>
struct StoredRow {
  std::array<T, FieldCount> weights;
  std::array<float, FieldCount> remainders;
  double factor;
};

/// A rank's share of a system on its device, to double precision whatever `T` is.
template <class T>
struct SystemView {
  static constexpr bool rounded = std::is_same_v<T, float>;

  Index width = 0;
  Index height = 0;
  Index pitch = 0;
  std::array<const T*, max_rule_fields> weights{};
  /// If `rounded`: what rounding took from each weight.
  std::array<const float*, max_rule_fields> remainders{};
  Weights<double> uniform{};
  double omega = 1;

  /// See `Structure::residual_factor`: one for each cell of five diagonals, else the uniform one.
  const double* factors = nullptr;
  Index factor_pitch = 0;
  double uniform_factor = 0;

  /// The values beyond each side before they were rounded; null where the field's will do.
  const double* beyond_west = nullptr;
  const double* beyond_east = nullptr;
  const double* beyond_south = nullptr;
  const double* beyond_north = nullptr;

  /// Needed only in the rank's first and last rows and columns.
  HALOGRID_HOST_DEVICE void restore_boundary_values(Neighbourhood<double>& x, Index row,
                                                    Index column) const {
    if (column == 0 && beyond_west != nullptr) x.west = beyond_west[row];
    if (column == width - 1 && beyond_east != nullptr) x.east = beyond_east[row];
    if (row == 0 && beyond_south != nullptr) x.south = beyond_south[column];
    if (row == height - 1 && beyond_north != nullptr) x.north = beyond_north[column];
  }

  /// One cell's rhs - A x, scaled.
  template <int FieldCount>
  [[nodiscard]] HALOGRID_HOST_DEVICE double residual(const Neighbourhood<double>& x,
                                                     const StoredRow<T, FieldCount>& stored) const {
    std::array<double, FieldCount> fields;
    if constexpr (FieldCount > 0) {
      for (std::size_t f = 0; f < fields.size(); ++f) {
        fields[f] = static_cast<double>(stored.weights[f]);
        if constexpr (rounded) fields[f] += static_cast<double>(stored.remainders[f]);
      }
    }
    const Weights<double> row = weights_of_cell(uniform, fields);
    // The center comes first. Added last, it would cancel exactly wherever the sweeps have stalled.
    const double change = add_neighbours(std::fma(-omega, x.center, row.source), row, x);
    return change * (FieldCount == max_rule_fields ? stored.factor : uniform_factor);
  }
};

template <class T>
HALOGRID_HOST_DEVICE Neighbourhood<double> widened(const Neighbourhood<T>& x) {
  return {static_cast<double>(x.center), static_cast<double>(x.west), static_cast<double>(x.east),
          static_cast<double>(x.south), static_cast<double>(x.north)};
}

}  // namespace halogrid
