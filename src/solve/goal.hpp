#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "problem/system.hpp"

namespace halogrid {

/// What is known of an iterate, in the units of the input.
struct Reading {
  /// The residual's 2-norm and 1-norm.
  double norm = 0;
  double magnitudes = 0;
  /// What may turn up in the pinned cells on top of that.
  double pinned = 0;
  /// Of x in the cells that are not fixed: the distance of its extremes, and its largest magnitude.
  double range = 0;
  double level = 0;
  /// A material's; and the least in magnitude through a side where it is not given.
  PerTerm<double> inflows;
  double least_inflow = HUGE_VAL;
  /// After a step: the largest change that it made to x.
  double step = 0;
  /// Of a true residual: the norm that rounding x to f64 can cause.
  double rounding = 0;
  /// Of a true residual, on a grid of several regions: the largest difference across an open face.
  double largest_jump = HUGE_VAL;
};

/// Decides when a solution is good enough. A small residual alone does not tell: across a seal, or
/// on top of a large common level, it hides errors of any size.
class Goal {
 public:
  static constexpr double default_tolerance = 1e-8;

  /// `start` is the first true reading.
  Goal(std::optional<double> tolerance, const GridShape& shape, double rhs_norm,
       double weakest_coupling, const Reading& start);

  [[nodiscard]] double relative(double norm) const {
    return norm == 0 ? 0 : norm / reference_norm_;
  }

  /// The user's tolerance, or the default.
  [[nodiscard]] double wanted() const { return given_tolerance_.value_or(default_tolerance); }

  /// The same, but a default that is not met rises to what rounding allows.
  [[nodiscard]] double tolerance(const Reading& measured) const;
  [[nodiscard]] bool within_tolerance(const Reading& measured) const {
    return relative(measured.norm) <= tolerance(measured);
  }

  /// The norm to aim at when iterating on from a true reading.
  [[nodiscard]] double aim(const Reading& measured, bool refining) const;

  /// Regions may lie at levels far apart, so that the range of x says nothing of what goes on in
  /// any one. This takes the scale from a true reading instead. False if that hardly changes it.
  [[nodiscard]] bool narrow_to(const Reading& measured);

  /// Whether the errors that the residual can cause in x and in the inflows are small.
  [[nodiscard]] bool solution_settled(const Reading& reading) const;
  [[nodiscard]] bool inflows_settled(const Reading& reading) const;

 private:
  [[nodiscard]] double scale_of_x(const Reading& reading) const;

  std::optional<double> given_tolerance_;
  double reference_norm_;
  double weakest_coupling_;
  double longest_path_;
  /// The error allowed in x, as a share of its range.
  double accuracy_;
  double least_scale_;
  double widest_range_ = HUGE_VAL;
};

/// Tells from the norms after each step when an iteration has become too slow.
class Patience {
 public:
  /// The norm must fall by `factor` every `steps` steps.
  Patience(std::size_t steps, double factor) : steps_(steps), factor_(factor) {}

  /// Slower than this, a stronger cycle pays for its set-up.
  static Patience with_early_cycle() { return {10, 30}; }
  /// Slower than this, no sensible number of iterations would do.
  static Patience with_last_cycle() { return {50, 2}; }

  [[nodiscard]] bool lasts_after(double norm);

 private:
  std::size_t steps_;
  double factor_;
  /// The lowest norm so far, after each step.
  std::vector<double> lows_;
};

}  // namespace halogrid
