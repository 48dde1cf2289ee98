#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "runtime/index.hpp"
#include "runtime/next.hpp"
#include "runtime/stopwatch.hpp"
#include "runtime/watchdog.hpp"
#include "task/checksum.hpp"

namespace halogrid {

/// How long to repeat a piece of work.
struct LoadLength {
  Index repetitions = 0;
  /// If there is one, it takes the place of `repetitions`.
  std::optional<Seconds> duration;
};

/// Is told the repetitions made so far. Its answer is for its own rank alone.
using LoadObserver = std::function<Next(Index)>;

/// What a rank has done, and what was wrong with it.
struct LoadResult {
  Index repetitions = 0;
  double seconds = 0;
  /// Among the results that are left.
  Index wrong_values = 0;
  Index wrong_rounds = 0;
  /// Whether the observer has stopped it.
  bool cut_short = false;
};

/// Work that a rank repeats at its own pace, in rounds. Every repetition adds its results to a
/// checksum, so that an error shows even if a later repetition overwrites it.
class Load {
 public:
  Load(Watchdog& watchdog, Checksum& checksum) : watchdog_(watchdog), checksum_(checksum) {}

  /// `queue(n)` queues n repetitions, and at most `round_repetitions`. Any `prepare` comes before
  /// that, and is not timed.
  void run(const LoadLength& length, Index round_repetitions, const LoadObserver& observe,
           const std::function<void(Index)>& queue, const std::function<void()>& prepare = {});

  [[nodiscard]] Index repetitions() const { return repetitions_; }

  /// `expected` is what each repetition should add to the checksum, if that is known. In the
  /// result, each counts as `weight` repetitions.
  [[nodiscard]] LoadResult result(Index wrong_values, std::optional<std::uint32_t> expected,
                                  Index weight = 1) const;

 private:
  Watchdog& watchdog_;
  Checksum& checksum_;
  Index repetitions_ = 0;
  double seconds_ = 0;
  bool cut_short_ = false;
  /// The number of rounds with each length and checksum.
  std::map<std::pair<Index, std::uint32_t>, Index> rounds_;
};

}  // namespace halogrid
