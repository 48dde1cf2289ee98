#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "runtime/stopwatch.hpp"

namespace halogrid {

/// Calls `tick` on a thread of its own until it is destroyed, and after each call sleeps as long as
/// that says. Deadlines that count ticks forgive the time that a whole job spends suspended.
class Ticker {
 public:
  /// The first call comes after `pause`.
  explicit Ticker(std::function<Seconds()> tick, Seconds pause = {})
      : thread_([tick = std::move(tick), pause](const std::stop_token& stop) mutable {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any sleeper;
          while (!sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }))
            pause = tick();
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace halogrid
