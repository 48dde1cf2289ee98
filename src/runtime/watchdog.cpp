#include "runtime/watchdog.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include <fmt/core.h>

namespace halogrid {

Watchdog::Watchdog(Seconds timeout, std::function<void(const std::string&)> give_up)
    : give_up_(std::move(give_up)),
      thread_([this, timeout](const std::stop_token& stop) { watch(stop, timeout); }) {}

void Watchdog::watch(const std::stop_token& stop, Seconds timeout) const {
  // Counting ticks instead of reading a clock forgives the time that a job spends suspended.
  constexpr int ticks_per_timeout = 20;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  std::uint64_t last_wait = 0;
  int ticks = 0;
  while (!sleeper.wait_for(lock, stop, timeout / ticks_per_timeout,
                           [&] { return stop.stop_requested(); })) {
    const char* awaited = awaited_;
    const std::uint64_t wait = waits_begun_;
    ticks = awaited != nullptr && wait == last_wait ? ticks + 1 : 0;
    last_wait = wait;
    if (ticks == ticks_per_timeout) {
      give_up_(fmt::format("gave up after {:g} s (--timeout) of waiting for {}", timeout.count(),
                           awaited));
    }
  }
}

}  // namespace halogrid
