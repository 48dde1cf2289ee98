#include "solver/jacobi_kernels.hpp"
#include "sweep/cpu_kernel.hpp"

namespace halogrid::cpu {
namespace {

template <int FieldCount, bool OnRim, class T>
double cell_residual(const SystemView<T>& system, const T* x, Index row, Index column) {
  const Index cell = row * system.pitch + column;
  Neighbourhood<double> values = widened<T>(
      {x[cell], x[cell - 1], x[cell + 1], x[cell - system.pitch], x[cell + system.pitch]});
  if constexpr (OnRim) system.restore_boundary_values(values, row, column);
  StoredRow<T, FieldCount> stored{};
  for (std::size_t f = 0; f < stored.weights.size(); ++f) {
    stored.weights[f] = system.weights[f][cell];
    if constexpr (SystemView<T>::rounded) stored.remainders[f] = system.remainders[f][cell];
  }
  if constexpr (FieldCount == max_rule_fields)
    stored.factor = system.factors[row * system.factor_pitch + column];
  return system.residual(values, stored);
}

template <int FieldCount, class T>
double segment_sum(const SystemView<T>& system, const T* x, Index row, Range columns) {
  std::array<double, segment_cells> residuals;
  double* values = residuals.data();
  const bool rim_row = row == 0 || row == system.height - 1;
  const Range inside =
      rim_row ? Range{columns.end, columns.end} : columns.within({1, system.width - 1});
#pragma omp simd
  for (Index j = inside.begin; j < inside.end; ++j) {
    values[j - columns.begin] = cell_residual<FieldCount, false>(system, x, row, j);
  }
  for (const Range rim : {Range{columns.begin, inside.begin}, Range{inside.end, columns.end}}) {
    for (Index j = rim.begin; j < rim.end; ++j) {
      values[j - columns.begin] = cell_residual<FieldCount, true>(system, x, row, j);
    }
  }
  std::fill(values + columns.size(), values + segment_cells, 0.0);
  return sum_segment(residuals);
}

template <class Rule>
class Kernels final : public JacobiKernels<typename Rule::Value> {
  using T = typename Rule::Value;

 public:
  Kernels(Device& device, const Rule& rule)
      : threads_(device.info().units), sweeps_(device, rule) {}

  [[nodiscard]] SweepKernel<T>& sweeps() override { return sweeps_; }

  void check(const SystemView<T>& system, const T* x, SumTarget sum) override {
    const Index per_row = ceil_div(system.width, segment_cells);
    ExactSum total{};
    in_parallel(threads_, system.height * per_row, [&](Range segments) {
      ExactSum part{};
      for (Index segment = segments.begin; segment < segments.end; ++segment) {
        const Range columns = Range{0, segment_cells}.shifted(segment % per_row * segment_cells);
        part.add(segment_sum<Rule::field_count>(system, x, segment / per_row,
                                                columns.within({0, system.width})));
      }
#pragma omp critical
      for (std::size_t i = 0; i < ExactSum::word_count; ++i) total.words[i] += part.words[i];
    });
    *sum.result = total;
  }

  void check_and_sweep(const SystemView<T>& system, const Pass<T>& pass, SumTarget sum) override {
    check(system, pass.source, sum);
    if (system.height > 0) sweeps_.run(pass, Stream::main, threads_);
  }

 private:
  int threads_;
  Kernel<Rule> sweeps_;
};

}  // namespace

template <class T>
std::unique_ptr<JacobiKernels<T>> jacobi_kernels(Device& device, const JacobiRule<T>& rule) {
  return make_jacobi_kernels<Kernels, T>(device, rule);
}

template std::unique_ptr<JacobiKernels<float>> jacobi_kernels(Device&, const JacobiRule<float>&);
template std::unique_ptr<JacobiKernels<double>> jacobi_kernels(Device&, const JacobiRule<double>&);

}  // namespace halogrid::cpu
