#include "solver/check_log.hpp"

#include <utility>

namespace halogrid {

Index CheckSchedule::distance_at(Index iteration) const {
  Index distance = every;
  while (ceil_div(iteration, distance) > most) distance *= 2;
  return distance;
}

bool CheckSchedule::has(Index iteration) const {
  return iteration == last || iteration % distance_at(iteration) == 0;
}

Index CheckSchedule::next_after(Index iteration) const {
  const Index regular = round_up(iteration + 1, distance_at(iteration + 1));
  return std::min(regular, last.value_or(regular));
}

CheckLog::CheckLog(const CheckSchedule& schedule, const ConvergenceTest& test, double rhs_norm,
                   History earlier)
    : schedule_(schedule),
      fresh_test_(test),
      test_(test),
      rhs_norm_(rhs_norm),
      history_(std::move(earlier)) {
  if (!history_.norms.empty()) drop_last();
  judge_anew();
}

std::optional<Outcome> CheckLog::add(Index iteration, double norm) {
  if (last_is_extra_) drop_last();
  last_is_extra_ = !schedule_.has(iteration);
  if (!last_is_extra_ && std::ssize(history_.norms) > schedule_.most)
    thin_out(schedule_.distance_at(iteration));
  history_.iterations.push_back(iteration);
  history_.norms.push_back(norm);
  return last_is_extra_ ? std::nullopt : test_.judge(iteration, relative(norm));
}

double CheckLog::relative(double norm) const {
  return norm == 0 ? 0 : norm / (rhs_norm_ == 0 ? history_.norms.front() : rhs_norm_);
}

void CheckLog::drop_last() {
  history_.iterations.pop_back();
  history_.norms.pop_back();
}

void CheckLog::thin_out(Index distance) {
  History kept;
  for (std::size_t i = 0; i < history_.norms.size(); ++i) {
    if (history_.iterations[i] % distance != 0) continue;
    kept.iterations.push_back(history_.iterations[i]);
    kept.norms.push_back(history_.norms[i]);
  }
  history_ = std::move(kept);
  judge_anew();
}

void CheckLog::judge_anew() {
  test_ = fresh_test_;
  for (std::size_t i = 0; i < history_.norms.size(); ++i)
    test_.judge(history_.iterations[i], relative(history_.norms[i]));
}

}  // namespace halogrid
