#pragma once

#include <optional>

#include "problem/saved_iterate.hpp"
#include "solver/convergence.hpp"

namespace halogrid {

/// When Jacobi checks its residual.
struct CheckSchedule {
  static constexpr Index default_every = 100;

  Index every = default_every;
  /// The last sweep, which is always checked.
  std::optional<Index> last;
  /// Whenever there would be more checks after the first, their distance doubles.
  Index most = History::most_checks;

  [[nodiscard]] Index distance_at(Index iteration) const;
  [[nodiscard]] bool has(Index iteration) const;
  [[nodiscard]] Index next_after(Index iteration) const;
};

/// Keeps the checks' history, and judges it. All that it knows follows from that history, so a run
/// that is taken up again ends just as an unbroken one.
class CheckLog {
 public:
  /// `test` has judged nothing yet. The last of any `earlier` checks must be made again.
  CheckLog(const CheckSchedule& schedule, const ConvergenceTest& test, double rhs_norm,
           History earlier);

  /// A check off the schedule is not judged, and stays only until the next.
  std::optional<Outcome> add(Index iteration, double norm);

  [[nodiscard]] const History& history() const { return history_; }
  /// At the last check.
  [[nodiscard]] double relative_residual() const { return relative(history_.norms.back()); }

 private:
  [[nodiscard]] double relative(double norm) const;
  void drop_last();
  void thin_out(Index distance);
  void judge_anew();

  CheckSchedule schedule_;
  ConvergenceTest fresh_test_;
  ConvergenceTest test_;
  double rhs_norm_;
  History history_;
  bool last_is_extra_ = false;
};

}  // namespace halogrid
