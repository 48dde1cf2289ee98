#include "sweep/cuda_kernel.cuh"
#include "workloads/stencil_rule.hpp"

namespace halogrid::cuda {

std::unique_ptr<SweepKernel<StencilRule::Value>> stencil_kernel(const Device& device) {
  return std::make_unique<Kernel<StencilRule>>(device, StencilRule{});
}

}  // namespace halogrid::cuda
