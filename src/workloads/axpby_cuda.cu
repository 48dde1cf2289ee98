#include "device/cuda_launch.cuh"
#include "device/cuda_primitives.cuh"
#include "workloads/axpby_kernels.hpp"

namespace halogrid::cuda {
namespace {

constexpr int block_threads = 128;

template <class T>
__global__ void fill_kernel(const AxpbyVectors<T> vectors) {
  if (const Index i = global_thread(); i < vectors.size) vectors.fill(i);
}

/// One packet per thread. Loops and larger blocks both measure slower.
template <class T>
__global__ void __launch_bounds__(block_threads)
    apply_kernel(const T* __restrict__ x, T* __restrict__ y, Index size, const Scalars<T> scalars) {
  const Index first = global_thread() * Packet<T>::size;
  if (first + Packet<T>::size > size) {
    for (Index i = first; i < size; ++i) y[i] = scalars.apply(x[i], y[i]);
    return;
  }
  const auto xs = *reinterpret_cast<const Packet<T>*>(x + first);
  auto ys = *reinterpret_cast<const Packet<T>*>(y + first);
#pragma unroll
  for (int j = 0; j < Packet<T>::size; ++j)
    ys.values[j] = scalars.apply(xs.values[j], ys.values[j]);
  *reinterpret_cast<Packet<T>*>(y + first) = ys;
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    check_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars, Index repetitions,
                 Faults* faults) {
  const Index start = Index{blockIdx.x} * block_threads * AxpbyVectors<T>::group + threadIdx.x;
  const Faults found = vectors.check(start, block_threads, scalars, repetitions);
  if (found.wrong != 0) add_atomically(faults->wrong, found.wrong);
  if (found.not_finite != 0) add_atomically(faults->not_finite, found.not_finite);
}

template <class T>
class Kernels final : public AxpbyKernels<T> {
 public:
  explicit Kernels(cudaStream_t stream) : stream_(stream) {}

  void fill(const AxpbyVectors<T>& vectors) override {
    launch(fill_kernel<T>, shape(vectors, 1), vectors);
  }

  void apply(const AxpbyVectors<T>& vectors, Scalars<T> scalars) override {
    launch(apply_kernel<T>, shape(vectors, Packet<T>::size), vectors.x, vectors.y, vectors.size,
           scalars);
  }

  void check(const AxpbyVectors<T>& vectors, const Scalars<T>* scalars, Index repetitions,
             Faults* faults) override {
    launch(check_kernel<T>, shape(vectors, AxpbyVectors<T>::group), vectors, scalars, repetitions,
           faults);
  }

 private:
  [[nodiscard]] LaunchShape shape(const AxpbyVectors<T>& vectors, Index per_thread) const {
    return {.blocks = ceil_div(vectors.size, per_thread * block_threads),
            .threads = block_threads,
            .stream = stream_};
  }

  cudaStream_t stream_;
};

}  // namespace

template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device) {
  return std::make_unique<Kernels<T>>(native_stream(device, Stream::main));
}

template std::unique_ptr<AxpbyKernels<float>> axpby_kernels(const Device&);
template std::unique_ptr<AxpbyKernels<double>> axpby_kernels(const Device&);

}  // namespace halogrid::cuda
