// A stand-in for NVML, built on NVIDIA's own header. A board's bus decides what it can tell.

#include <string_view>

#include <nvml.h>

// NOLINTBEGIN(readability-identifier-naming): NVML's names

struct nvmlDevice_st {
  bool has_instant_power;
  bool has_any_reading;
};

namespace {

template <class Value>
nvmlReturn_t give(nvmlDevice_t device, Value* target, Value value) {
  if (!device->has_any_reading) return NVML_ERROR_NOT_SUPPORTED;
  *target = value;
  return NVML_SUCCESS;
}

}  // namespace

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }
nvmlReturn_t nvmlShutdown() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* pciBusId, nvmlDevice_t* device) {
  static nvmlDevice_st recent{true, true};
  static nvmlDevice_st old{false, true};
  static nvmlDevice_st mute{false, false};
  const std::string_view bus = pciBusId;
  if (bus == "0000:01:00.0") {
    *device = &recent;
  } else if (bus == "0000:02:00.0") {
    *device = &old;
  } else if (bus == "0000:03:00.0") {
    *device = &mute;
  } else {
    return NVML_ERROR_NOT_FOUND;
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int valuesCount,
                                      nvmlFieldValue_t* values) {
  if (valuesCount != 1 || values->fieldId != NVML_FI_DEV_POWER_INSTANT)
    return NVML_ERROR_INVALID_ARGUMENT;
  *values = {};
  values->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
  values->nvmlReturn = device->has_instant_power ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
  values->value.uiVal = 412'500;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  return give(device, power, 300'000U);
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* limit) {
  return give(device, limit, 700'000U);
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensorType,
                                      unsigned* temp) {
  return give(device, temp, sensorType == NVML_TEMPERATURE_GPU ? 61U : 0U);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  if (type == NVML_CLOCK_SM) return give(device, clock, 1980U);
  return give(device, clock, type == NVML_CLOCK_MEM ? 2619U : 0U);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long* clocksThrottleReasons) {
  return give<unsigned long long>(device, clocksThrottleReasons,
                                  nvmlClocksThrottleReasonSwPowerCap);
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* energy) {
  static unsigned long long millijoules = 1ULL << 40U;
  return give(device, energy, millijoules += 5500);
}

// NOLINTEND(readability-identifier-naming)
