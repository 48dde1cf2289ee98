#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/placement.hpp"
#include "io/record.hpp"
#include "options.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid::app {

inline constexpr Seconds default_timeout = std::chrono::minutes(10);

/// The options for the whole run.
const std::vector<OptionSpec>& job_options();

struct JobSettings {
  JobSettings() = default;
  /// Throws an InputError if an option is bad.
  explicit JobSettings(const Options& options);

  /// The transport for the device that the ranks got. Throws an InputError if there is none.
  [[nodiscard]] std::string transport_for(const DeviceInfo& device) const;

  /// The options that give the same run again, to another file.
  [[nodiscard]] std::vector<Attribute> effective(const DeviceInfo& device) const;

  /// Whether the output is the file that is resumed.
  [[nodiscard]] bool resumes_in_place() const;

  /// Prints text for people, once, unless JSON takes its place.
  void print(const Communicator& world, const std::string& text) const;

  DeviceChoice device_choice = DeviceChoice::automatic;
  GpuPolicy gpus;
  std::optional<Index> device_memory;
  std::optional<std::string> transport;
  std::optional<std::string> config;
  std::optional<std::string> resume;
  std::optional<std::string> output;
  bool overwrite = false;
  bool summary_only = false;
  bool json = false;
  bool no_telemetry = false;
  bool loopback_halos = false;
  std::optional<Seconds> time_limit;
  Seconds timeout{};
};

/// "auto", or GPU numbers with commas between them.
std::optional<std::vector<int>> parse_gpu_map(const std::string& text);

}  // namespace halogrid::app
