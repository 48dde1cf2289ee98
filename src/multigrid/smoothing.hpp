#pragma once

#include "algebraic/jacobi_weights.hpp"
#include "multigrid/stencil.hpp"
#include "task/task.hpp"

namespace halogrid {

/// What the sweeps before and after a coarse correction have in common. The coefficients are
/// rounded from `Stored` to `T`.
template <class T, bool Corners, class Stored>
struct Smoothing {
  using Value = T;

  struct Cell {
    Equation<T, Corners> equation;
    T rhs;
    T draft;
  };

  Stencil<Stored> stencil;
  /// Of the three vectors.
  Index pitch;
  const T* rhs;
  T* draft;
  T* result;
  T first_weight;
  T second_weight;

  [[nodiscard]] HALOGRID_HOST_DEVICE Index at(Index row, Index column) const {
    return row * pitch + column;
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE Cell load_with(T start, Index row, Index column) const {
    return {stencil.template equation<Corners, T>(row, column), rhs[at(row, column)], start};
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE static T factor(const Cell& cell) {
    T magnitudes = 0;
    for_each_neighbour<Corners>(
        [&](int dy, int dx) { magnitudes += std::abs(cell.equation.coupling(dy, dx)); });
    return inverse_diagonal(cell.equation.diagonal(), magnitudes);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE static T residual(const Cell& cell, const auto& x) {
    return cell.rhs - cell.equation.times(x);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T advance(const Cell& cell, T inverse, const auto& x) const {
    return x(0, 0) + second_weight * inverse * residual(cell, x);
  }
};

/// Two sweeps from 0 into `draft`, and their residual into `result`.
template <class T, bool Corners, class Stored = T>
struct SmoothBefore : Smoothing<T, Corners, Stored> {
  using Cell = typename Smoothing<T, Corners, Stored>::Cell;

  [[nodiscard]] HALOGRID_HOST_DEVICE Cell load(Index row, Index column) const {
    return this->load_with(0, row, column);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T start(const Cell& cell, T inverse) const {
    return this->first_weight * inverse * cell.rhs;
  }

  HALOGRID_HOST_DEVICE void finish(const Cell& cell, T /*inverse*/, const auto& x, Index row,
                                   Index column) const {
    this->draft[this->at(row, column)] = x(0, 0);
    this->result[this->at(row, column)] = this->residual(cell, x);
  }
};

/// Two sweeps from `draft` into `result`.
template <class T, bool Corners, class Stored = T>
struct SmoothAfter : Smoothing<T, Corners, Stored> {
  using Cell = typename Smoothing<T, Corners, Stored>::Cell;

  [[nodiscard]] HALOGRID_HOST_DEVICE Cell load(Index row, Index column) const {
    return this->load_with(this->draft[this->at(row, column)], row, column);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE static T start(const Cell& cell, T /*inverse*/) {
    return cell.draft;
  }

  HALOGRID_HOST_DEVICE void finish(const Cell& cell, T inverse, const auto& x, Index row,
                                   Index column) const {
    const T swept = x(0, 0) + this->first_weight * inverse * this->residual(cell, x);
    // Interpolation may have given a dead cell a value.
    this->result[this->at(row, column)] = inverse != 0 ? swept : 0;
  }
};

}  // namespace halogrid
