#pragma once

#include <cstdint>

// The few parts of NVML's binary interface that halogrid uses. The library comes with the driver,
// but nvml.h with a package that many toolkits lack. The tests compare these with it.

namespace halogrid::nvml {

using Status = int;
using Gpu = struct OpaqueGpu*;

inline constexpr Status success = 0;
inline constexpr int gpu_die = 0;
inline constexpr int sm_clock = 1;
inline constexpr int memory_clock = 2;
inline constexpr unsigned instant_power_field = 186;

struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  std::int64_t timestamp = 0;
  std::int64_t latency = 0;
  int type = 0;
  Status status = success;
  /// The start of a union of eight bytes.
  unsigned value = 0;
  unsigned rest = 0;
};

template <class... Parameters>
struct Function {
  const char* name;
};

inline constexpr Function<> init{"nvmlInit_v2"};
inline constexpr Function<> shutdown{"nvmlShutdown"};
inline constexpr Function<const char*, Gpu*> gpu_by_pci_id{"nvmlDeviceGetHandleByPciBusId_v2"};
inline constexpr Function<Gpu, int, FieldValue*> field_values{"nvmlDeviceGetFieldValues"};
inline constexpr Function<Gpu, unsigned*> milliwatts{"nvmlDeviceGetPowerUsage"};
inline constexpr Function<Gpu, unsigned*> milliwatt_limit{"nvmlDeviceGetEnforcedPowerLimit"};
inline constexpr Function<Gpu, int, unsigned*> celsius{"nvmlDeviceGetTemperature"};
inline constexpr Function<Gpu, int, unsigned*> megahertz{"nvmlDeviceGetClockInfo"};
inline constexpr Function<Gpu, unsigned long long*> throttle_reasons{
    "nvmlDeviceGetCurrentClocksThrottleReasons"};
inline constexpr Function<Gpu, unsigned long long*> millijoules{
    "nvmlDeviceGetTotalEnergyConsumption"};

}  // namespace halogrid::nvml
