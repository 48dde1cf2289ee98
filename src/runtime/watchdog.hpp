#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "runtime/ticker.hpp"

namespace halogrid {

/// Puts a deadline on waits that cannot be interrupted: a dead peer hangs NCCL and MPI for ever.
class Watchdog {
 public:
  /// Runs on another thread with a message, and should end the process.
  using GiveUp = std::function<void(const std::string&)>;

  Watchdog(Seconds timeout, GiveUp give_up);

  void set_timeout(Seconds timeout) { timeout_ = timeout; }

  /// Watches for as long as it lives. Guards do not nest, and all belong to one thread.
  class Guard {
   public:
    /// `awaited` is a literal that completes "waiting for". `grace` is added to the timeout.
    Guard(Watchdog& watchdog, const char* awaited, Seconds grace = {}) : watchdog_(watchdog) {
      watchdog_.grace_.store(grace, std::memory_order_relaxed);
      ++watchdog_.waits_begun_;
      watchdog_.awaited_ = awaited;
    }
    ~Guard() { watchdog_.awaited_ = nullptr; }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

   private:
    Watchdog& watchdog_;
  };

 private:
  Seconds tick();

  std::atomic<Seconds> timeout_;
  std::atomic<Seconds> grace_{};
  GiveUp give_up_;
  std::atomic<const char*> awaited_ = nullptr;
  std::atomic<std::uint64_t> waits_begun_ = 0;
  /// These two belong to the ticker's thread.
  std::uint64_t last_wait_ = 0;
  Seconds waited_{};
  Ticker ticker_;
};

}  // namespace halogrid
