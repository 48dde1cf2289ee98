#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <stdexcept>
#include <string>

namespace halogrid {

/// Stands for a reading that a GPU does not give.
inline constexpr double no_reading = std::numeric_limits<double>::quiet_NaN();

struct Sample {
  /// Since the start of a recording.
  double seconds = no_reading;
  double watts = no_reading;
  double celsius = no_reading;
  double sm_megahertz = no_reading;
  double memory_megahertz = no_reading;
  /// NVML's bits, or -1 if there is no reading.
  std::int64_t throttle_reasons = -1;
};

/// A GPU board's sensors. No reading throws.
class Sensors {
 public:
  Sensors() = default;
  virtual ~Sensors() = default;
  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;

  [[nodiscard]] virtual Sample sample() const = 0;
  [[nodiscard]] virtual double power_limit() const = 0;
  /// Joules since some earlier time. It moves about ten times a second.
  [[nodiscard]] virtual double energy_counter() const = 0;
};

/// Its message says why.
class NoSensors : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Loads NVML, and finds the board by its PCI id, since NVML's order is not CUDA's. Throws
/// NoSensors.
std::unique_ptr<Sensors> open_nvml(const std::string& pci_id,
                                   const char* library = "libnvidia-ml.so.1");

/// NVML may also set this for a moment when the clocks change.
inline constexpr std::int64_t hardware_slowdown_bit = 0x8;

/// The reasons for which a busy GPU has run below its clock, in words. Empty if there are none.
std::string describe_throttling(std::int64_t reasons);

/// Whether they include one other than the power limit, which a healthy GPU reaches under load.
bool is_faulty_throttling(std::int64_t reasons);

}  // namespace halogrid
