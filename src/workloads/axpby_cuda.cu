#include "device/cuda_launch.cuh"
#include "task/checksum.cuh"
#include "workloads/axpby_kernels.hpp"

namespace halogrid::cuda {
namespace {

constexpr int block_threads = 128;

template <class T>
__global__ void fill_kernel(const AxpbyVectors<T> vectors) {
  if (const Index i = global_thread(); i < vectors.size) vectors.fill(i);
}

/// Returns its part of the checksum.
template <class T>
__device__ std::uint32_t apply_to_packet(const AxpbyVectors<T>& vectors, Index first,
                                         const Scalars<T>* scalars) {
  std::uint32_t sum = 0;
  if (first + Packet<T>::size > vectors.size) {
    for (Index i = first; i < vectors.size; ++i) {
      vectors.y[i] = scalars->apply(vectors.x[i], vectors.y[i]);
      sum += word_sum(vectors.y[i]);
    }
    return sum;
  }
  const Packet<T> xs = to_packet<T>(load_from_l2(vectors.x + first));
  Packet<T> ys = to_packet<T>(load_from_l2(vectors.y + first));
  const Scalars<T> step = *scalars;
#pragma unroll
  for (int j = 0; j < Packet<T>::size; ++j) {
    ys.values[j] = step.apply(xs.values[j], ys.values[j]);
    sum += word_sum(ys.values[j]);
  }
  *reinterpret_cast<Packet<T>*>(vectors.y + first) = ys;
  return sum;
}

/// One packet per thread. Loops and larger blocks both measure slower.
template <class T>
__global__ void __launch_bounds__(block_threads)
    apply_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars, std::uint64_t* slots) {
  add_to_checksum(slots, apply_to_packet(vectors, global_thread() * Packet<T>::size, scalars));
}

/// For vectors that fit into the cache, where a pass takes less time than a launch.
template <class T>
__global__ void __launch_bounds__(block_threads)
    repeat_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars, Index repetitions,
                  std::uint64_t* slots) {
  const Index stride = Index{gridDim.x} * block_threads * Packet<T>::size;
  std::uint32_t sum = 0;
  for (Index r = 0; r < repetitions; ++r) {
    for (Index first = global_thread() * Packet<T>::size; first < vectors.size; first += stride)
      sum += apply_to_packet(vectors, first, scalars + r);
  }
  add_to_checksum(slots, sum);
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    check_kernel(const AxpbyVectors<T> vectors, const Scalars<T>* scalars, Index repetitions,
                 Findings* findings) {
  const Index start = Index{blockIdx.x} * block_threads * AxpbyVectors<T>::group + threadIdx.x;
  const Findings found = vectors.check(start, block_threads, scalars, repetitions);
  if (found.wrong != 0) add_atomically(findings->wrong, found.wrong);
  if (found.not_finite != 0) add_atomically(findings->not_finite, found.not_finite);
  const std::uint32_t sum =
      __reduce_add_sync(all_lanes, static_cast<std::uint32_t>(found.checksum));
  if (lane_id() == 0) add_atomically(findings->checksum, sum);
}

template <class T>
class Kernels final : public AxpbyKernels<T> {
 public:
  explicit Kernels(const Device& device) : device_(device) {}

  void fill(const AxpbyVectors<T>& vectors) override {
    launch(fill_kernel<T>, shape(vectors, 1), vectors);
  }

  void apply(const AxpbyVectors<T>& vectors, std::span<const Scalars<T>> scalars,
             const Checksum& checksum) override {
    LaunchShape grid = shape(vectors, Packet<T>::size);
    if (vectors.fit_into(device_.info().cache_bytes)) {
      constexpr Index resident_blocks = 12;
      grid.blocks = std::min(grid.blocks, device_.info().units * resident_blocks);
      launch(repeat_kernel<T>, grid, vectors, scalars.data(), std::ssize(scalars),
             checksum.slots());
      return;
    }
    for (const Scalars<T>& step : scalars)
      launch(apply_kernel<T>, grid, vectors, &step, checksum.slots());
  }

  void check(const AxpbyVectors<T>& vectors, const Scalars<T>* scalars, Index repetitions,
             Findings* findings) override {
    launch(check_kernel<T>, shape(vectors, AxpbyVectors<T>::group), vectors, scalars, repetitions,
           findings);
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
