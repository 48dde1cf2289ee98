#include "telemetry/sensors.hpp"

#include <array>
#include <type_traits>
#include <vector>

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "telemetry/nvml_abi.hpp"

namespace halogrid {
namespace {

constexpr std::int64_t power_limit_bit = 0x4;

/// Keeps NVML loaded and initialised.
class Nvml {
 public:
  explicit Nvml(const char* file) : library_(dlopen(file, RTLD_NOW | RTLD_NODELETE), dlclose) {
    if (!library_) throw NoSensors(fmt::format("NVML is missing ({})", dlerror()));
    require(nvml::init);
  }
  ~Nvml() { static_cast<void>(call(nvml::shutdown)); }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  template <class... Parameters>
  [[nodiscard]] nvml::Status call(nvml::Function<Parameters...> function,
                                  std::type_identity_t<Parameters>... arguments) const {
    constexpr nvml::Status function_not_found = 13;
    auto* address =
        reinterpret_cast<nvml::Status (*)(Parameters...)>(dlsym(library_.get(), function.name));
    return address != nullptr ? address(arguments...) : function_not_found;
  }

  void require(auto function, auto... arguments) const {
    if (const nvml::Status status = call(function, arguments...); status != nvml::success)
      throw NoSensors(fmt::format("NVML does not work ({} gave error {})", function.name, status));
  }

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
};

class NvmlSensors final : public Sensors {
 public:
  NvmlSensors(const std::string& pci_id, const char* library) : nvml_(library) {
    nvml_.require(nvml::gpu_by_pci_id, pci_id.c_str(), &gpu_);
  }

  [[nodiscard]] Sample sample() const override {
    Sample sample{.watts = milliwatts() / 1e3,
                  .celsius = read<unsigned>(nvml::celsius, nvml::gpu_die),
                  .sm_megahertz = read<unsigned>(nvml::megahertz, nvml::sm_clock),
                  .memory_megahertz = read<unsigned>(nvml::megahertz, nvml::memory_clock)};
    unsigned long long reasons = 0;
    if (nvml_.call(nvml::throttle_reasons, gpu_, &reasons) == nvml::success)
      sample.throttle_reasons = static_cast<std::int64_t>(reasons);
    return sample;
  }

  [[nodiscard]] double power_limit() const override {
    return read<unsigned>(nvml::milliwatt_limit) / 1e3;
  }

  [[nodiscard]] double energy_counter() const override {
    return read<unsigned long long>(nvml::millijoules) / 1e3;
  }

 private:
  template <class Value>
  [[nodiscard]] double read(auto function, auto... arguments) const {
    Value value = 0;
    const bool known = nvml_.call(function, gpu_, arguments..., &value) == nvml::success;
    return known ? static_cast<double>(value) : no_reading;
  }

  /// The plain reading is the mean of the last second on most GPUs, but older drivers have no
  /// other.
  [[nodiscard]] double milliwatts() const {
    nvml::FieldValue instant{.field = nvml::instant_power_field};
    const bool known = nvml_.call(nvml::field_values, gpu_, 1, &instant) == nvml::success &&
                       instant.status == nvml::success;
    return known ? instant.value : read<unsigned>(nvml::milliwatts);
  }

  Nvml nvml_;
  nvml::Gpu gpu_ = nullptr;
};

}  // namespace

std::unique_ptr<Sensors> open_nvml(const std::string& pci_id, const char* library) {
  return std::make_unique<NvmlSensors>(pci_id, library);
}

std::string describe_throttling(std::int64_t reasons) {
  // The other bits stand for idleness and for clocks that were set on purpose.
  constexpr std::array<std::pair<std::int64_t, const char*>, 4> causes{
      {{power_limit_bit, "the power limit"},
       {0x60, "heat"},
       {0x80, "the power brake"},
       {hardware_slowdown_bit, "a hardware slowdown"}}};
  std::vector<const char*> found;
  for (const auto& [bits, cause] : causes) {
    if (reasons > 0 && (reasons & bits) != 0) found.push_back(cause);
  }
  return fmt::to_string(fmt::join(found, " and "));
}

bool is_faulty_throttling(std::int64_t reasons) {
  return !describe_throttling(reasons & ~power_limit_bit).empty();
}

}  // namespace halogrid
