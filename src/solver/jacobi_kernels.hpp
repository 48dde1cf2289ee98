#pragma once

#include <memory>

#include "grid/square_sum.hpp"
#include "solver/residual.hpp"
#include "sweep/kernel.hpp"

namespace halogrid {

/// Jacobi's hot loops, for one rule and device. They queue sums on the main stream.
template <class T>
class JacobiKernels {
 public:
  JacobiKernels() = default;
  virtual ~JacobiKernels() = default;
  JacobiKernels(const JacobiKernels&) = delete;
  JacobiKernels& operator=(const JacobiKernels&) = delete;

  [[nodiscard]] virtual SweepKernel<T>& sweeps() = 0;

  /// Sums the squares of this rank's residuals. The halo of x must be current.
  virtual void check(const SystemView<T>& system, const T* x, SumTarget sum) = 0;

  /// Checks the source of a one-sweep pass over all the rank's rows, and makes that pass.
  virtual void check_and_sweep(const SystemView<T>& system, const Pass<T>& pass, SumTarget sum) = 0;
};

template <template <class> class Kernels, class T>
std::unique_ptr<JacobiKernels<T>> make_jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  return std::visit(
      [&]<class Rule>(const Rule& chosen) -> std::unique_ptr<JacobiKernels<T>> {
        return std::make_unique<Kernels<Rule>>(device, chosen);
      },
      rule);
}

namespace cpu {
template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule);
}

namespace cuda {
template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule);
}

template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  if constexpr (with_cuda) {
    if (device.info().is_gpu) return cuda::jacobi_kernels<T>(device, rule);
  }
  return cpu::jacobi_kernels<T>(device, rule);
}

}  // namespace halogrid
