#include "solver/convergence.hpp"

#include <algorithm>
#include <cmath>

namespace halogrid {
namespace {

/// Non-symmetric systems can grow for a while and still converge, but not by all of f64's digits.
constexpr double divergent_growth = 1e16;
constexpr double negligible_change = 1e-6;
constexpr double rounding_errors_per_sweep = 4;
constexpr Index fewest_window_sweeps = 500;
constexpr int fewest_window_samples = 6;

}  // namespace

ConvergenceTest::ConvergenceTest(std::optional<double> tolerance, std::optional<Index> sweeps,
                                 const GridShape& shape, double epsilon)
    : tolerance_(tolerance), sweeps_(sweeps), shape_(shape), epsilon_(epsilon) {}

std::optional<Outcome> ConvergenceTest::judge(Index iteration, double relative_residual) {
  if (!std::isfinite(relative_residual)) return Outcome::diverged;
  if (iteration == 0) first_residual_ = std::max(relative_residual, 1.0);
  const bool exploded = relative_residual > divergent_growth * first_residual_;
  if (!tolerance_) {
    if (iteration != sweeps_) return std::nullopt;
    return exploded ? Outcome::diverged : Outcome::swept;
  }

  if (relative_residual <= *tolerance_) return Outcome::converged;
  if (exploded) return Outcome::diverged;
  if (iteration == sweeps_) return Outcome::out_of_sweeps;
  // Every second check, because the residual may alternate between odd and even sweeps.
  if (checks_++ % 2 != 0 || !stands_still(iteration, relative_residual)) return std::nullopt;
  // Above the level of rounding, a residual may be on its way out along a path through every cell.
  const double rounding =
      rounding_errors_per_sweep * epsilon_ * static_cast<double>(iteration) * first_residual_;
  if (relative_residual <= rounding || iteration >= 2 * shape_.cells()) return Outcome::stalled;
  return std::nullopt;
}

// A residual may rise for a long time before it falls, so the lack of a new low proves nothing.
// It stands still when a window stays within the range of the one before, and is flat or noisy.
// Windows grow with the run, so the slower the convergence, the longer it is given.
bool ConvergenceTest::stands_still(Index iteration, double residual) {
  if (residual != last_sample_ && (residual > last_sample_) != rising_) {
    rising_ = !rising_;
    ++window_.turns;
  }
  last_sample_ = residual;
  ++window_.samples;
  window_.low = std::min(window_.low, residual);
  window_.high = std::max(window_.high, residual);
  if (iteration - window_.start <
          std::max({fewest_window_sweeps, shape_.nx + shape_.ny, window_.start / 4}) ||
      window_.samples < fewest_window_samples) {
    return false;
  }

  const double slack = negligible_change * window_.low;
  const bool still = previous_ && window_.low >= previous_->low - slack &&
                     window_.high <= previous_->high + slack &&
                     (window_.high - window_.low <= slack || window_.turns >= 2);
  previous_ = window_;
  window_ = {.start = iteration};
  return still;
}

}  // namespace halogrid
