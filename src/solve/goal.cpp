#include "solve/goal.hpp"

#include <algorithm>

namespace halogrid {

Goal::Goal(std::optional<double> tolerance, const GridShape& shape, double rhs_norm,
           double weakest_coupling, const Reading& start)
    : given_tolerance_(tolerance),
      reference_norm_(rhs_norm > 0 ? rhs_norm : start.norm),
      weakest_coupling_(weakest_coupling),
      longest_path_(static_cast<double>(shape.nx + shape.ny)),
      accuracy_(std::max(1000 * wanted(), 1e-9)),
      // With no rhs, x and its range may tend to 0.
      least_scale_(rhs_norm > 0 ? 0 : 1e-3 * start.level) {}

double Goal::tolerance(const Reading& measured) const {
  if (given_tolerance_ || relative(measured.norm) <= default_tolerance) return wanted();
  return std::clamp(relative(measured.rounding), default_tolerance, 1.0);
}

double Goal::aim(const Reading& measured, bool refining) const {
  // A refinement leaves room for the rounding that made it necessary.
  const double norm = wanted() * reference_norm_ / (refining ? 4 : 1);
  return std::max({norm, measured.rounding / 20, measured.norm * 1e-16});
}

double Goal::scale_of_x(const Reading& reading) const {
  return std::max({std::min(reading.range, widest_range_), 1e-9 * reading.level, least_scale_});
}

bool Goal::narrow_to(const Reading& measured) {
  const double before = scale_of_x(measured);
  widest_range_ = std::min(widest_range_, measured.largest_jump);
  return scale_of_x(measured) < before / 2;
}

// An error e in a patch of n cells drives at least e sqrt(n) times the weakest coupling through its
// rim. However that spreads over the patch, the residual's norm is then e times that coupling.
bool Goal::solution_settled(const Reading& reading) const {
  const double error = accuracy_ * scale_of_x(reading);
  return reading.norm == 0 ||
         (reading.step <= error && !(reading.norm > error * weakest_coupling_));
}

// A residual is a source that the solution has left out, and no more than that can leave by a side.
bool Goal::inflows_settled(const Reading& reading) const {
  const double faintest_flow = weakest_coupling_ * scale_of_x(reading) / longest_path_;
  return !(reading.magnitudes > accuracy_ / 10 * std::max(reading.least_inflow, faintest_flow));
}

bool Patience::lasts_after(double norm) {
  // No later step makes up for losing this many digits.
  constexpr double hopeless_growth = 1e10;
  lows_.push_back(lows_.empty() ? norm : std::min(norm, lows_.back()));
  if (!(norm <= hopeless_growth * lows_.back())) return false;
  return lows_.size() <= steps_ || factor_ * lows_.back() <= lows_[lows_.size() - 1 - steps_];
}

}  // namespace halogrid
