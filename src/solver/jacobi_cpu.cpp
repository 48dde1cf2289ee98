#include "grid/square_sum_cpu.hpp"
#include "solver/jacobi_kernels.hpp"
#include "sweep/cpu_kernel.hpp"

namespace halogrid::cpu {
namespace {

struct Backend {
  template <class Rule>
  using Sweeps = Kernel<Rule>;

  template <class T, int FieldCount>
  static void sum(const Device& device, const Residuals<T, FieldCount>& residuals,
                  SumTarget target) {
    sum_squares(device, residuals, target);
  }
};

}  // namespace

template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  return make_jacobi_kernels<Backend, T>(device, rule);
}

template std::unique_ptr<JacobiKernels<float>> jacobi_kernels(Device&, const JacobiRule<float>&);
template std::unique_ptr<JacobiKernels<double>> jacobi_kernels(Device&, const JacobiRule<double>&);

}  // namespace halogrid::cpu
