#pragma once

#include <cstdint>
#include <variant>

#include "task/task.hpp"

namespace halogrid::algebraic {

/// A rank's rows of a matrix on its device, with columns as `LocalColumns` numbers them.
struct MatrixView {
  const Index* starts = nullptr;
  const std::int32_t* columns = nullptr;
  const double* values = nullptr;
  std::int32_t own_columns = 0;
  /// The ground, and then the ghosts of the vector that is to be multiplied.
  const double* outside = nullptr;

  /// A row times the vector whose entries are those of x less `base`.
  [[nodiscard]] HALOGRID_HOST_DEVICE double times(Index row, const double* x,
                                                  double base = 0) const {
    double sum = 0;
    for (Index k = starts[row]; k < starts[row + 1]; ++k) {
      const std::int32_t column = columns[k];
      sum += values[k] *
             (*(column < own_columns ? x + column : outside + (column - own_columns)) - base);
    }
    return sum;
  }
};

/// One level's equations.
struct SystemView {
  MatrixView couplings;
  const double* inverse_diagonal = nullptr;
  double* rhs = nullptr;

  [[nodiscard]] HALOGRID_HOST_DEVICE double residual(Index i, const double* x) const {
    return rhs[i] + couplings.times(i, x, x[i]);
  }
};

/// Sets a row's rhs, and makes the first sweep from 0.
struct Opening {
  SystemView system;
  double weight = 0;
  double* x = nullptr;

  HALOGRID_HOST_DEVICE void operator()(Index i, double rhs) const {
    const double inverse = system.inverse_diagonal[i];
    system.rhs[i] = rhs;
    x[i] = weight * inverse * rhs;
  }
};

struct Sweep {
  SystemView system;
  double weight;
  const double* from;
  double* to;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    to[i] = from[i] + weight * system.inverse_diagonal[i] * system.residual(i, from);
  }
};

struct FindResidual {
  SystemView system;
  const double* x;
  double* residual;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    residual[i] = system.residual(i, x);
  }
};

struct Restrict {
  MatrixView restriction;
  const double* residual;
  Opening coarse;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    coarse(i, restriction.times(i, residual));
  }
};

struct Interpolate {
  MatrixView interpolation;
  const double* coarse;
  double* x;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    x[i] += interpolation.times(i, coarse);
  }
};

/// Lines up the values that other ranks ask for.
struct Pack {
  const Index* positions;
  const double* x;
  double* packed;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    packed[i] = x[positions[i]];
  }
};

using Tasks = std::variant<Sweep, FindResidual, Restrict, Interpolate, Pack>;

}  // namespace halogrid::algebraic
