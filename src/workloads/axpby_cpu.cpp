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

  void apply(const AxpbyVectors<T>& vectors, std::span<const Scalars<T>> scalars,
             const Checksum& checksum) override {
    for (const Scalars<T>& step : scalars) {
      in_parallel(threads_, vectors.size,
                  [x = vectors.x, y = vectors.y, &step, slot = checksum.slots()](Range share) {
                    const Scalars<T> local = step;
                    std::uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
                    for (Index i = share.begin; i < share.end; ++i) {
                      y[i] = local.apply(x[i], y[i]);
                      sum += word_sum(y[i]);
                    }
#pragma omp atomic
                    *slot += sum;
                  });
    }
  }

  void check(const AxpbyVectors<T>& vectors, const Scalars<T>* scalars, Index repetitions,
             Findings* findings) override {
    constexpr Index group = AxpbyVectors<T>::group;
    in_parallel(threads_, ceil_div(vectors.size, group), [&](Range share) {
      Findings found;
      for (Index g = share.begin; g < share.end; ++g)
        found += vectors.check(g * group, 1, scalars, repetitions);
#pragma omp critical
      *findings += found;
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
