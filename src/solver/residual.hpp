#pragma once

#include <array>
#include <type_traits>

#include "solver/jacobi_rules.hpp"

namespace halogrid {

/// A system on the device, to double precision whatever `T` is.
template <class T>
struct SystemView {
  Index pitch = 0;
  std::array<const T*, max_rule_fields> weights{};
  /// For `float`: what rounding took from each weight.
  std::array<const float*, max_rule_fields> remainders{};
  Weights<double> uniform{};
  double omega = 1;

  /// See `Structure::residual_factor`: one for each cell of five diagonals, else the uniform one.
  const double* factors = nullptr;
  Index factor_pitch = 0;
  double uniform_factor = 0;

  /// The values beyond each side before they were rounded to `T`; null where the field's will do.
  const double* beyond_west = nullptr;
  const double* beyond_east = nullptr;
  const double* beyond_south = nullptr;
  const double* beyond_north = nullptr;
};

/// The scaled residual rhs - A x of each of a rank's cells. The halo of x must be current.
template <class T, int FieldCount>
struct Residuals {
  Index width;
  Index height;
  const T* x;
  SystemView<T> system;

  [[nodiscard]] HALOGRID_HOST_DEVICE double inside(Index row, Index column) const {
    return of(row, column, around(row, column));
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE double on_rim(Index row, Index column) const {
    Neighbourhood<double> values = around(row, column);
    if constexpr (FieldCount == 0 && std::is_same_v<T, float>) {
      if (column == 0 && system.beyond_west != nullptr) values.west = system.beyond_west[row];
      if (column == width - 1 && system.beyond_east != nullptr)
        values.east = system.beyond_east[row];
      if (row == 0 && system.beyond_south != nullptr) values.south = system.beyond_south[column];
      if (row == height - 1 && system.beyond_north != nullptr)
        values.north = system.beyond_north[column];
    }
    return of(row, column, values);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE Neighbourhood<double> around(Index row, Index column) const {
    const auto at = [&](Index i, Index j) {
      return static_cast<double>(x[i * system.pitch + column + j]);
    };
    return {at(row, 0), at(row, -1), at(row, 1), at(row - 1, 0), at(row + 1, 0)};
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE double of(Index row, Index column,
                                               const Neighbourhood<double>& values) const {
    std::array<double, FieldCount> fields;
    if constexpr (FieldCount > 0) {
      const Index cell = row * system.pitch + column;
      for (std::size_t f = 0; f < FieldCount; ++f) {
        fields[f] = static_cast<double>(system.weights[f][cell]);
        if constexpr (std::is_same_v<T, float>)
          fields[f] += static_cast<double>(system.remainders[f][cell]);
      }
    }
    const Weights<double> weights = weights_of_cell(system.uniform, fields);
    // The center comes first. Added last, it would cancel exactly wherever the sweeps have stalled.
    const double change =
        add_neighbours(std::fma(-system.omega, values.center, weights.source), weights, values);
    return change * (FieldCount == max_rule_fields
                         ? system.factors[row * system.factor_pitch + column]
                         : system.uniform_factor);
  }
};

}  // namespace halogrid
