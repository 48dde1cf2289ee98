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

/// Goes to the L2 cache every time, past the registers and the multiprocessor's own cache.
template <class T>
__device__ Packet<T> load_from_l2(const T* source) {
  uint4 bits;
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
               : "l"(source)
               : "memory");
  return to_packet<T>(bits);
}

template <class T>
__device__ void apply_to_packet(const AxpbyVectors<T>& vectors, Index first,
                                const Scalars<T>* scalars) {
  if (first + Packet<T>::size > vectors.size) {
    for (Index i = first; i < vectors.size; ++i)
      vectors.y[i] = scalars->apply(vectors.x[i], vectors.y[i]);
    return;
  }
  const Packet<T> xs = load_from_l2(vectors.x + first);
  Packet<T> ys = load_from_l2(vectors.y + first);
  const Scalars<T> step = *scalars;
#pragma unroll
  for (int j = 0; j < Packet<T>::size; ++j) ys.values[j] = step.apply(xs.values[j], ys.values[j]);
  *reinterpret_cast<Packet<T>*>(vectors.y + first) = ys;
}

/// One packet per thread. Loops and larger blocks both measure slower.
template <class T>
__global__ void __launch_bounds__(block_threads)
    apply_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars) {
  apply_to_packet(vectors, global_thread() * Packet<T>::size, scalars);
}

/// For vectors that fit into the cache, where a pass takes less time than a launch.
template <class T>
__global__ void __launch_bounds__(block_threads)
    repeat_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars, Index repetitions) {
  const Index stride = Index{gridDim.x} * block_threads * Packet<T>::size;
  for (Index r = 0; r < repetitions; ++r) {
    for (Index first = global_thread() * Packet<T>::size; first < vectors.size; first += stride) {
      apply_to_packet(vectors, first, scalars + r);
    }
  }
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
  explicit Kernels(const Device& device) : device_(device) {}

  void fill(const AxpbyVectors<T>& vectors) override {
    launch(fill_kernel<T>, shape(vectors, 1), vectors);
  }

  void apply(const AxpbyVectors<T>& vectors, std::span<const Scalars<T>> scalars) override {
    LaunchShape grid = shape(vectors, Packet<T>::size);
    if (vectors.fit_into(device_.info().cache_bytes)) {
      constexpr Index resident_blocks = 12;
      grid.blocks = std::min(grid.blocks, device_.info().units * resident_blocks);
      launch(repeat_kernel<T>, grid, vectors, scalars.data(), std::ssize(scalars));
      return;
    }
    for (const Scalars<T>& step : scalars) launch(apply_kernel<T>, grid, vectors, &step);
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
            .stream = native_stream(device_, Stream::main)};
  }

  const Device& device_;
};

}  // namespace

template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device) {
  return std::make_unique<Kernels<T>>(device);
}

template std::unique_ptr<AxpbyKernels<float>> axpby_kernels(const Device&);
template std::unique_ptr<AxpbyKernels<double>> axpby_kernels(const Device&);

}  // namespace halogrid::cuda
