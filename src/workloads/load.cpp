#include "workloads/load.hpp"

namespace halogrid {

void Load::run(const LoadLength& length, Index round_repetitions, const LoadObserver& observe,
               const std::function<void(Index)>& queue, const std::function<void()>& prepare) {
  const Stopwatch whole;
  for (bool more = true; more && !cut_short_;) {
    const Index count = length.duration
                            ? round_repetitions
                            : std::min(round_repetitions, length.repetitions - repetitions_);
    if (prepare) prepare();
    const Stopwatch round;
    queue(count);
    {
      const Watchdog::Guard guard(watchdog_, "the device");
      ++rounds_[{count, static_cast<std::uint32_t>(checksum_.take())}];
    }
    seconds_ += round.seconds();
    repetitions_ += count;
    more = length.duration ? whole.seconds() < length.duration->count()
                           : repetitions_ < length.repetitions;
    cut_short_ = observe(repetitions_) != Next::go_on && more;
  }
}

LoadResult Load::result(Index wrong_values, std::optional<std::uint32_t> expected,
                        Index weight) const {
  Index wrong_rounds = 0;
  for (const auto& [outcome, count] : rounds_) {
    const auto& [repetitions, checksum] = outcome;
    if (expected && checksum != static_cast<std::uint32_t>(repetitions) * *expected)
      wrong_rounds += count;
  }
  return {.repetitions = repetitions_ * weight,
          .seconds = seconds_,
          .wrong_values = wrong_values,
          .wrong_rounds = wrong_rounds,
          .cut_short = cut_short_};
}

}  // namespace halogrid
