#pragma once

#include <optional>
#include <vector>

#include "runtime/index.hpp"
#include "runtime/ticker.hpp"
#include "telemetry/sensors.hpp"

namespace halogrid {

/// What a series of samples adds up to.
struct TraceSummary {
  double seconds = 0;
  /// The integral of the power. Gaps in it are bridged.
  double joules = no_reading;
  double counter_joules = no_reading;
  double start_celsius = no_reading;
  double peak_celsius = no_reading;
  /// All that were seen, but a hardware slowdown only if twice in a row.
  std::int64_t throttle_reasons = -1;

  /// The sensors lag, and move only about ten times a second.
  [[nodiscard]] bool too_short() const { return seconds < 1; }
};

/// A series of samples in bounded memory. All count in the summary, however few are kept.
class Trace {
 public:
  /// Besides the last.
  static constexpr Index most_samples = 2048;

  void add(const Sample& sample);

  /// Evenly spaced, but for the last. Each has all throttle reasons since the one before.
  [[nodiscard]] const std::vector<Sample>& samples() const { return samples_; }
  [[nodiscard]] const TraceSummary& summary() const { return summary_; }

  void set_counter_joules(double joules) { summary_.counter_joules = joules; }

 private:
  void integrate(const Sample& sample);
  void keep(Sample sample);

  TraceSummary summary_;
  /// The last sample with a reading of power, and the joules until then.
  Sample powered_;
  double powered_joules_ = 0;
  bool was_slowed_ = false;
  std::vector<Sample> samples_;
  Index added_ = 0;
  Index stride_ = 1;
};

/// Samples the sensors on a thread of its own, from its construction until `finish`.
class Recording {
 public:
  explicit Recording(const Sensors& sensors);

  [[nodiscard]] Trace finish();

 private:
  void add_sample();

  const Sensors& sensors_;
  double first_counter_;
  Stopwatch stopwatch_;
  Trace trace_;
  std::optional<Ticker> ticker_;
};

}  // namespace halogrid
