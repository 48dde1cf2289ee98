#pragma once

#include <algorithm>
#include <cmath>

#include "device/host_device.hpp"

namespace halogrid {

/// Every level smooths by two weighted Jacobi sweeps before its coarse correction, and by the same
/// two in reverse after it.
struct JacobiWeights {
  double first;
  double second;

  static constexpr JacobiWeights for_system(bool symmetric) {
    // Chebyshev's weights for the eigenvalues from 1/2 to 2 would amplify complex ones.
    return symmetric ? JacobiWeights{0.56, 1.39} : JacobiWeights{0.7, 0.7};
  }
};

/// One over the diagonal, or less where that keeps every eigenvalue of a sweep below 2. It is 0 for
/// an empty row. `magnitudes` is the sum of those of the couplings.
template <class T>
HALOGRID_HOST_DEVICE T inverse_diagonal(T diagonal, T magnitudes) {
  const T bound = std::max(diagonal, (std::abs(diagonal) + magnitudes) / 2);
  // Written so that the division needs no branch.
  return static_cast<T>(bound > 0) / (bound + static_cast<T>(bound <= 0));
}

}  // namespace halogrid
