#pragma once

#include <chrono>

namespace halogrid {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return Seconds(Clock::now() - start_).count(); }

  void leave_out(double seconds) {
    start_ += std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace halogrid
