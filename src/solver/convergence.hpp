#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "grid/shape.hpp"

namespace halogrid {

enum class Outcome : std::uint8_t {
  /// All the sweeps are done, and no tolerance was asked for.
  swept,
  converged,
  out_of_sweeps,
  stalled,
  diverged,
  /// An observer has asked for a pause or a stop.
  interrupted,
};

/// Decides from the residuals at the checks when an iteration should end.
class ConvergenceTest {
 public:
  /// `epsilon` is that of the precision in which the sweeps run.
  ConvergenceTest(std::optional<double> tolerance, std::optional<Index> sweeps,
                  const GridShape& shape, double epsilon);

  /// Call it for iteration 0 first. Returns nothing while the iteration should go on.
  std::optional<Outcome> judge(Index iteration, double relative_residual);

 private:
  /// The residuals over a stretch of sweeps.
  struct Window {
    Index start = 0;
    int samples = 0;
    int turns = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = 0;
  };

  bool stands_still(Index iteration, double residual);

  std::optional<double> tolerance_;
  std::optional<Index> sweeps_;
  GridShape shape_;
  double epsilon_;
  Index checks_ = 0;
  /// At least 1.
  double first_residual_ = 1;
  double last_sample_ = 0;
  bool rising_ = false;
  Window window_;
  std::optional<Window> previous_;
};

}  // namespace halogrid
