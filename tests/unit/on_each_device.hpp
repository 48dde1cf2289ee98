#pragma once

#include <gtest/gtest.h>

#include "device/cpu_device.hpp"
#include "device/cuda_device.hpp"
#include "runtime/next.hpp"
#include "runtime/watchdog.hpp"

namespace halogrid {

inline Next go_on(Index /*done*/) { return Next::go_on; }

/// Its parameter is "cpu" or "gpu".
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") {
      device = cpu::open_device(2, 1);
      return;
    }
    if constexpr (with_cuda) {
      if (const std::vector<DeviceInfo> gpus = cuda::visible_gpus(); !gpus.empty()) {
        device = cuda::open_device(gpus.front(), 1);
        return;
      }
    }
    GTEST_SKIP() << "no GPU";
  }

  /// Of the byte at this address on the device.
  void flip_lowest_bit(void* value) const {
    std::byte byte{};
    device->copy({.to = &byte, .from = value, .bytes = 1}, Stream::main);
    device->synchronize(Stream::main);
    byte ^= std::byte{1};
    device->copy({.to = value, .from = &byte, .bytes = 1}, Stream::main);
    device->synchronize(Stream::main);
  }

  std::unique_ptr<Device> device;
  Watchdog watchdog{Seconds(600), [](const std::string& message) { FAIL() << message; }};
};

}  // namespace halogrid
