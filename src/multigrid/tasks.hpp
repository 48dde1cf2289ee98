#pragma once

#include <variant>

#include "algebraic/tasks.hpp"
#include "multigrid/galerkin.hpp"
#include "multigrid/smoothing.hpp"
#include "multigrid/weights.hpp"

namespace halogrid {

/// Hands a grid's rhs to the algebraic levels, which count its cells row by row.
template <class T>
struct EnterAlgebraic {
  Plane<T> rhs;
  Index width;
  algebraic::Opening opening;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    opening(row * width + column, static_cast<double>(rhs(row, column)));
  }
};

template <class T>
struct LeaveAlgebraic {
  const double* solution;
  Index width;
  Plane<T> result;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    result(row, column) = static_cast<T>(solution[row * width + column]);
  }
};

/// For a level in f32 that has given up its coefficients.
using UnroundedTasks =
    std::variant<SmoothBefore<float, false, double>, SmoothAfter<float, false, double>>;

template <class T>
using MultigridTasks =
    std::variant<WeighAxes<T, false>, WeighAxes<T, true>, FindWeights<T, false>,
                 FindWeights<T, true>, FindCoarseOperator<T, false>, FindCoarseOperator<T, true>,
                 SmoothBefore<T, false>, SmoothBefore<T, true>, SmoothAfter<T, false>,
                 SmoothAfter<T, true>, Restrict<T>, Interpolate<T>, EnterAlgebraic<T>,
                 LeaveAlgebraic<T>>;

}  // namespace halogrid
