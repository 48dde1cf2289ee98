#pragma once

#include <span>
#include <string_view>

#include <cuda_runtime_api.h>

#include "device/device.hpp"

namespace halogrid::cuda {

/// Throws a RunError that names `call` unless `status` is cudaSuccess.
void check(cudaError_t status, std::string_view call);

/// `device` must come from `cuda::open_device`.
cudaStream_t native_stream(const Device& device, Stream stream);

/// See `Device::copy_within`.
void launch_copies(std::span<const Copy> copies, cudaStream_t stream);

int attribute(int gpu, cudaDeviceAttr which);

}  // namespace halogrid::cuda
