#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"

// The GPU back end, as far as code without CUDA's headers sees it. Defined only `with_cuda`.

namespace halogrid::cuda {

/// The GPUs that this process sees; none without a driver. Creates no context.
/// Throws a RunError if the driver is broken.
std::vector<DeviceInfo> visible_gpus();

/// Makes `gpu` this process's only GPU, which `sharers` ranks use in all.
std::unique_ptr<Device> open_device(const DeviceInfo& gpu, int sharers);

std::string runtime_version();
std::string driver_version();

}  // namespace halogrid::cuda
