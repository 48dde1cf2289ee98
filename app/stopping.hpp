#pragma once

#include <optional>
#include <string>

#include "runtime/communicator.hpp"
#include "runtime/stopwatch.hpp"

// What asks a job to stop before it is done.

namespace halogrid::app {

/// A scheduler's warnings become requests to stop. Ctrl-C, SIGTERM and SIGHUP end the process at
/// once, and remove its scratch files, until `stop_gently`.
void install_signal_handlers();

/// Call it once there is work to save. A second Ctrl-C still ends the process.
void stop_gently();

/// The signal that has asked this rank to stop, or 0.
int stop_signal();

/// The earlier of --time-limit and the end of SLURM's allocation.
class TimeLimit {
 public:
  /// `limit` counts from the start of `process`.
  TimeLimit(std::optional<Seconds> limit, const Stopwatch& process);

  /// Less what it takes to exit. Infinite if there is no limit.
  [[nodiscard]] double seconds_left() const { return end_seconds_ - process_.seconds(); }
  [[nodiscard]] const char* name() const { return name_; }

 private:
  Stopwatch process_;
  double end_seconds_;
  const char* name_ = "--time-limit";
};

/// Collective.
bool stop_is_due(const Communicator& world, const TimeLimit& limit);

/// Collective. The signal's name, or the limit's.
std::string cause_of_stop(const Communicator& world, const TimeLimit& limit);

}  // namespace halogrid::app
