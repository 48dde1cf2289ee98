#include "solver/check.cuh"
#include "solver/jacobi_kernels.hpp"
#include "sweep/cuda_kernel.cuh"

namespace halogrid::cuda {
namespace {

template <class Rule>
class Kernels final : public JacobiKernels<typename Rule::Value> {
  using T = typename Rule::Value;
  static constexpr int check_threads = check_warps * warp_size;

 public:
  Kernels(Device& device, const Rule& rule) : device_(device), rule_(rule), sweeps_(device, rule) {
    cuda::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&check_blocks_per_unit_,
                                                              check_kernel<Rule>, check_threads, 0),
                "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  }

  [[nodiscard]] SweepKernel<T>& sweeps() override { return sweeps_; }

  void check(const SystemView<T>& system, const T* x, SumTarget sum) override {
    queue_check(system, x, nullptr, sum);
  }

  void check_and_sweep(const SystemView<T>& system, const Pass<T>& pass, SumTarget sum) override {
    queue_check(system, pass.source, pass.target, sum);
  }

 private:
  void queue_check(const SystemView<T>& system, const T* x, T* next, SumTarget sum) const {
    const Index tasks = ceil_div(system.width, segment_cells) *
                        ceil_div(system.height, Index{check_warps} * CheckTask<Rule>::rows);
    const Index resident = Index{device_.info().units} * check_blocks_per_unit_;
    launch(check_kernel<Rule>,
           {.blocks = std::clamp<Index>(tasks, 1, resident),
            .threads = check_threads,
            .stream = native_stream(device_, Stream::main)},
           rule_, system, x, next, sum);
  }

  const Device& device_;
  Rule rule_;
  Kernel<Rule> sweeps_;
  int check_blocks_per_unit_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  return make_jacobi_kernels<Kernels, T>(device, rule);
}

template std::unique_ptr<JacobiKernels<float>> jacobi_kernels(Device&, const JacobiRule<float>&);
template std::unique_ptr<JacobiKernels<double>> jacobi_kernels(Device&, const JacobiRule<double>&);

}  // namespace halogrid::cuda
