#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <thread>

#include "runtime/stopwatch.hpp"

namespace halogrid {

/// Puts a deadline on waits that cannot be interrupted: a dead peer hangs NCCL and MPI for ever.
class Watchdog {
 public:
  /// `give_up` runs on another thread with a message, and should end the process.
  Watchdog(Seconds timeout, std::function<void(const std::string&)> give_up);

  /// Watches for as long as it lives. Guards do not nest, and belong to the main thread.
  class Guard {
   public:
    /// `awaited` is a literal that completes "waiting for".
    Guard(Watchdog& watchdog, const char* awaited) : watchdog_(watchdog) {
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
  void watch(const std::stop_token& stop, Seconds timeout) const;

  std::function<void(const std::string&)> give_up_;
  std::atomic<const char*> awaited_ = nullptr;
  std::atomic<std::uint64_t> waits_begun_ = 0;
  std::jthread thread_;
};

}  // namespace halogrid
