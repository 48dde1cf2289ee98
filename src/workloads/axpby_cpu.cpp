#include "device/vectorised.hpp"
#include "workloads/axpby_kernels.hpp"

namespace halogrid::cpu {
namespace {

template <class T>
class Kernels final : public AxpbyKernels<T> {
 public:
  explicit Kernels(int threads) : threads_(threads) {}

  void fill(const AxpbyVectors<T>& vectors) override {
    in_parallel(threads_, vectors.size, [vectors](Range share) {
#pragma omp simd
      for (Index i = share.begin; i < share.end; ++i) vectors.fill(i);
    });
  }

  void apply(const AxpbyVectors<T>& vectors, std::span<const Scalars<T>> scalars) override {
    for (const Scalars<T>& step : scalars) {
      in_parallel(threads_, vectors.size, [x = vectors.x, y = vectors.y, &step](Range share) {
        const Scalars<T> local = step;
#pragma omp simd
        for (Index i = share.begin; i < share.end; ++i) y[i] = local.apply(x[i], y[i]);
      });
    }
  }

  void check(const AxpbyVectors<T>& vectors, const Scalars<T>* scalars, Index repetitions,
             Faults* faults) override {
    constexpr Index group = AxpbyVectors<T>::group;
    in_parallel(threads_, ceil_div(vectors.size, group), [&](Range share) {
      for (Index g = share.begin; g < share.end; ++g) {
        const Faults found = vectors.check(g * group, 1, scalars, repetitions);
        if (found.wrong == 0 && found.not_finite == 0) continue;
#pragma omp atomic
        faults->wrong += found.wrong;
#pragma omp atomic
        faults->not_finite += found.not_finite;
      }
    });
  }

 private:
  int threads_;
};

}  // namespace

template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device) {
  return std::make_unique<Kernels<T>>(device.info().units);
}

template std::unique_ptr<AxpbyKernels<float>> axpby_kernels(const Device&);
template std::unique_ptr<AxpbyKernels<double>> axpby_kernels(const Device&);

}  // namespace halogrid::cpu
