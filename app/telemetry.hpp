#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/record.hpp"
#include "runtime/communicator.hpp"
#include "telemetry/recording.hpp"

namespace halogrid::app {

/// What one rank has done, for the work per joule.
struct Work {
  double amount = 0;
  /// Empty if the work is of several kinds.
  std::string_view unit;
};

/// Records what this rank's GPU draws during each workload, and reports that of all ranks.
class Telemetry {
 public:
  /// Takes a PCI id, and may throw NoSensors.
  using Open = std::function<std::unique_ptr<Sensors>(const std::string&)>;

  /// Collective. Reads the idle power, so it should come before any work. It does nothing on CPUs,
  /// or without `open`.
  Telemetry(const Communicator& world, const std::vector<RankInfo>& ranks, const Open& open);

  /// Records while `work` runs, and returns what that returns.
  template <class Timed>
  decltype(auto) during(const Timed& work) {
    const Window window(*this);
    return work();
  }

  /// This rank's in the last recording, or -1 if there was no reading.
  [[nodiscard]] std::int64_t throttle_reasons() const { return trace_.summary().throttle_reasons; }

  struct Findings {
    Record record;
    /// For people: whole lines.
    std::string summary;
  };

  /// Collective. Of the last recording, unless it does nothing.
  [[nodiscard]] std::optional<Findings> findings(const Work& work) const;

 private:
  class Window {
   public:
    explicit Window(Telemetry& owner) : owner_(owner) {
      if (owner.sensors_) recording_.emplace(*owner.sensors_);
    }
    ~Window() {
      if (recording_) owner_.trace_ = recording_->finish();
    }
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

   private:
    Telemetry& owner_;
    std::optional<Recording> recording_;
  };

  /// Empty if every rank has sensors.
  [[nodiscard]] std::string describe_problem() const;
  [[nodiscard]] std::vector<Series> gather_samples() const;

  const Communicator& world_;
  const std::vector<RankInfo>& ranks_;
  bool enabled_;
  std::unique_ptr<Sensors> sensors_;
  /// Why a rank has no sensors, for each.
  std::vector<std::string> problems_;
  double idle_watts_ = no_reading;
  Trace trace_;
};

}  // namespace halogrid::app
