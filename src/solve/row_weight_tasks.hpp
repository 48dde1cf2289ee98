#pragma once

#include <variant>

#include "solve/fine_system.hpp"

namespace halogrid {

/// What the weight of each cell's neighbour must be, if its own is 1. That is 0 across a closed
/// face.
struct FindWeightRatios {
  Stencil<double> stencil;
  int dy;
  int dx;
  Plane<double> ratios;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const double reverse = stencil.reverse(row, column, dy, dx);
    ratios(row, column) = reverse != 0 ? stencil.term(row, column, dy, dx) / reverse : 0;
  }
};

/// Counts the faces at which the weights fail.
struct CheckRowWeights {
  /// Loose enough for coefficients that were saved in single precision.
  static constexpr double tolerance = 1e-3;
  /// Convection has weights too, but they grow exponentially along the flow.
  static constexpr double widest_ratio = 1e20;

  Stencil<double> stencil;
  Plane<double> weights;

  HALOGRID_HOST_DEVICE Total operator()(Index row, Index column) const {
    const double weight = weights(row, column);
    double failures = weight > 1 / widest_ratio && weight < widest_ratio ? 0 : 1;
    for_each_neighbour<false>([&](int dy, int dx) {
      const double own = weight * stencil.term(row, column, dy, dx);
      const double other = weights(row + dy, column + dx) * stencil.reverse(row, column, dy, dx);
      failures += std::abs(own - other) <= tolerance * std::abs(own) ? 0 : 1;
    });
    return {failures};
  }
};

using RowWeightTasks = std::variant<FindWeightRatios, CheckRowWeights>;

}  // namespace halogrid
