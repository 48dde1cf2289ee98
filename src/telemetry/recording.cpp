#include "telemetry/recording.hpp"

#include <cmath>
#include <utility>

namespace halogrid {
namespace {

std::int64_t joined(std::int64_t reasons, std::int64_t others) {
  return reasons < 0 || others < 0 ? std::max(reasons, others) : reasons | others;
}

}  // namespace

void Trace::add(const Sample& sample) {
  if (added_ == 0) summary_.start_celsius = sample.celsius;
  summary_.seconds = sample.seconds;
  summary_.peak_celsius = std::fmax(summary_.peak_celsius, sample.celsius);
  std::int64_t reasons = sample.throttle_reasons;
  const bool is_slowed = reasons > 0 && (reasons & hardware_slowdown_bit) != 0;
  if (is_slowed && !was_slowed_) reasons -= hardware_slowdown_bit;
  was_slowed_ = is_slowed;
  summary_.throttle_reasons = joined(summary_.throttle_reasons, reasons);
  integrate(sample);
  keep(sample);
}

void Trace::integrate(const Sample& sample) {
  if (!std::isnan(sample.watts)) {
    powered_joules_ += std::isnan(powered_.watts) ? sample.watts * sample.seconds
                                                  : (powered_.watts + sample.watts) / 2 *
                                                        (sample.seconds - powered_.seconds);
    powered_ = sample;
  }
  summary_.joules = powered_joules_ + powered_.watts * (sample.seconds - powered_.seconds);
}

void Trace::keep(Sample sample) {
  // The last sample stays only if it falls on the stride.
  if (added_ > 0 && (added_ - 1) % stride_ != 0) {
    sample.throttle_reasons = joined(sample.throttle_reasons, samples_.back().throttle_reasons);
    samples_.pop_back();
  }
  samples_.push_back(sample);
  ++added_;
  if (std::ssize(samples_) <= most_samples || (added_ - 1) % stride_ != 0) return;

  for (std::size_t i = 2; i < samples_.size(); i += 2) {
    const std::int64_t dropped = samples_[i - 1].throttle_reasons;
    samples_[i / 2] = samples_[i];
    samples_[i / 2].throttle_reasons = joined(samples_[i].throttle_reasons, dropped);
  }
  samples_.resize(most_samples / 2 + 1);
  stride_ *= 2;
}

Recording::Recording(const Sensors& sensors)
    : sensors_(sensors), first_counter_(sensors.energy_counter()) {
  add_sample();
  // The sensors move no faster, and each sample holds up the launches of kernels a little.
  static constexpr Seconds interval{0.1};
  const auto tick = [this] {
    add_sample();
    return interval;
  };
  ticker_.emplace(tick, interval);
}

Trace Recording::finish() {
  ticker_.reset();
  add_sample();
  trace_.set_counter_joules(sensors_.energy_counter() - first_counter_);
  return std::move(trace_);
}

void Recording::add_sample() {
  const double seconds = stopwatch_.seconds();
  Sample sample = sensors_.sample();
  sample.seconds = seconds;
  trace_.add(sample);
}

}  // namespace halogrid
