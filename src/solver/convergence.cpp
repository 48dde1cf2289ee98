#include "solver/convergence.hpp"

#include <algorithm>
#include <cmath>

namespace halogrid {
namespace {

/// Non-symmetric systems can grow for a while and still converge, but not by all of f64's digits.
constexpr double divergent_growth = 1e16;
constexpr double negligible_change = 1e-6;
constexpr Index fewest_window_sweeps = 500;
constexpr int fewest_window_samples = 6;

}  // namespace

ConvergenceTest::ConvergenceTest(std::optional<double> tolerance, std::optional<Index> sweeps,
                                 Index crossing_sweeps)
    : tolerance_(tolerance),
      sweeps_(sweeps),
      shortest_window_(std::max(crossing_sweeps, fewest_window_sweeps)) {}

std::optional<Outcome> ConvergenceTest::judge(Index iteration, double relative_residual) {
  if (!std::isfinite(relative_residual)) return Outcome::diverged;
  if (!tolerance_) return iteration == sweeps_ ? std::optional(Outcome::swept) : std::nullopt;

  if (iteration == 0) first_residual_ = relative_residual;
  if (relative_residual <= *tolerance_) return Outcome::converged;
  if (relative_residual > divergent_growth * std::max(first_residual_, 1.0))
    return Outcome::diverged;
  if (iteration == sweeps_) return Outcome::out_of_sweeps;
  // Every second check, because the residual may alternate between odd and even sweeps.
  if (checks_++ % 2 == 0 && has_stalled(iteration, relative_residual)) return Outcome::stalled;
  return std::nullopt;
}

// A residual may rise for a long time before it falls, so the lack of a new low proves nothing.
// It has stalled when a window stays within the range of the one before, and is flat or noisy.
// Windows grow with the run, so the slower the convergence, the longer it is given.
bool ConvergenceTest::has_stalled(Index iteration, double residual) {
  if (residual != last_sample_ && (residual > last_sample_) != rising_) {
    rising_ = !rising_;
    ++window_.turns;
  }
  last_sample_ = residual;
  ++window_.samples;
  window_.low = std::min(window_.low, residual);
  window_.high = std::max(window_.high, residual);
  if (iteration - window_.start < std::max(shortest_window_, window_.start / 4) ||
      window_.samples < fewest_window_samples) {
    return false;
  }

  const double slack = negligible_change * window_.low;
  const bool stalled = previous_ && window_.low >= previous_->low - slack &&
                       window_.high <= previous_->high + slack &&
                       (window_.high - window_.low <= slack || window_.turns >= 2);
  previous_ = window_;
  window_ = {.start = iteration};
  return stalled;
}

}  // namespace halogrid
