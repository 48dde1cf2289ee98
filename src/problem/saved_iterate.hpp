#pragma once

#include <vector>

#include "problem/input.hpp"

namespace halogrid {

/// The norms of the residual after some of the iterations, from 0 to the last.
struct History {
  /// After the first.
  static constexpr Index most_checks = 10'000'000;

  std::vector<Index> iterations;
  std::vector<double> norms;
};

/// Where an earlier run on the same system has left off.
struct SavedIterate {
  InputValues x;
  History history;
};

}  // namespace halogrid
