#pragma once

#include <memory>

#include "grid/partition.hpp"
#include "grid/square_sum.hpp"
#include "solver/residual.hpp"
#include "sweep/kernel.hpp"

namespace halogrid {

/// Jacobi's hot loops, for one rule and device.
template <class T>
class JacobiKernels {
 public:
  JacobiKernels() = default;
  virtual ~JacobiKernels() = default;
  JacobiKernels(const JacobiKernels&) = delete;
  JacobiKernels& operator=(const JacobiKernels&) = delete;

  [[nodiscard]] virtual SweepKernel<T>& sweeps() = 0;

  /// Queues the sum of this rank's squared residuals on the main stream.
  virtual void sum_residuals(const Subgrid& grid, const SystemView<T>& system, const T* x,
                             SumTarget target) = 0;
};

/// `Backend` has a class template `Sweeps<Rule>` and a function `sum(device, residuals, target)`.
template <class Backend, SweepRule Rule>
class JacobiKernelsFor final : public JacobiKernels<typename Rule::Value> {
  using T = typename Rule::Value;

 public:
  JacobiKernelsFor(Device& device, const Rule& rule) : device_(device), sweeps_(device, rule) {}

  [[nodiscard]] SweepKernel<T>& sweeps() override { return sweeps_; }

  void sum_residuals(const Subgrid& grid, const SystemView<T>& system, const T* x,
                     SumTarget target) override {
    Backend::sum(device_, Residuals<T, Rule::field_count>{grid.shape.nx, grid.height(), x, system},
                 target);
  }

 private:
  Device& device_;
  typename Backend::template Sweeps<Rule> sweeps_;
};

template <class Backend, class T>
std::unique_ptr<JacobiKernels<T>> make_jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  return std::visit(
      [&]<class Rule>(const Rule& chosen) -> std::unique_ptr<JacobiKernels<T>> {
        return std::make_unique<JacobiKernelsFor<Backend, Rule>>(device, chosen);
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

}  // namespace halogrid
