#pragma once

#include "device/cuda_calls.hpp"

namespace halogrid::cuda {

struct LaunchShape {
  Index blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const LaunchShape& shape,
            const Arguments&... arguments) {
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(shape.blocks)),
                                  .blockDim = dim3(static_cast<unsigned>(shape.threads)),
                                  .dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes),
                                  .stream = shape.stream,
                                  .attrs = nullptr,
                                  .numAttrs = 0};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace halogrid::cuda
