#include "runtime/watchdog.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace halogrid {

Watchdog::Watchdog(Seconds timeout, GiveUp give_up)
    : timeout_(timeout), give_up_(std::move(give_up)), ticker_([this] { return tick(); }) {}

Seconds Watchdog::tick() {
  const Seconds timeout = timeout_;
  const Seconds pause = std::min(timeout / 20, Seconds(0.25));
  const char* awaited = awaited_;
  const std::uint64_t wait = waits_begun_;
  waited_ = awaited != nullptr && wait == last_wait_ ? waited_ + pause : Seconds(0);
  last_wait_ = wait;
  if (const Seconds allowed = timeout + grace_.load(); waited_ >= allowed) {
    awaited_ = nullptr;
    give_up_(fmt::format("gave up after {:g} s (--timeout) of waiting for {}", allowed.count(),
                         awaited));
  }
  return pause;
}

}  // namespace halogrid
