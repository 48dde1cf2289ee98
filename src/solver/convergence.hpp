#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "runtime/index.hpp"

namespace halogrid {

enum class Outcome : std::uint8_t {
  /// All the sweeps are done, and no tolerance was asked for.
  swept,
  converged,
  out_of_sweeps,
  stalled,
  diverged,
};

/// Decides from the residuals at the checks when an iteration should end.
class ConvergenceTest {
 public:
  /// `crossing_sweeps` is how long a change takes to cross the grid. Until then, a residual that
  /// stands still may yet fall.
  ConvergenceTest(std::optional<double> tolerance, std::optional<Index> sweeps,
                  Index crossing_sweeps);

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

  bool has_stalled(Index iteration, double residual);

  std::optional<double> tolerance_;
  std::optional<Index> sweeps_;
  Index shortest_window_;
  Index checks_ = 0;
  double first_residual_ = 0;
  double last_sample_ = 0;
  bool rising_ = false;
  Window window_;
  std::optional<Window> previous_;
};

}  // namespace halogrid
