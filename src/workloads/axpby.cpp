#include "workloads/axpby.hpp"

#include "runtime/stopwatch.hpp"

namespace halogrid {
namespace {

/// The host waits after about this much of a vector, so that progress is real.
constexpr Index chunk_bytes = Index{16} << 30;

template <class T>
std::unique_ptr<AxpbyKernels<T>> kernels_for(const Device& device) {
  if constexpr (with_cuda) {
    if (device.info().is_gpu) return cuda::axpby_kernels<T>(device);
  }
  return cpu::axpby_kernels<T>(device);
}

}  // namespace

template <class T>
Axpby<T>::Axpby(const Executor& executor, const AxpbySettings& settings)
    : executor_(executor),
      kernels_(kernels_for<T>(executor.device)),
      x_(executor.device, settings.elements),
      y_(executor.device, settings.elements),
      vectors_{.x = x_.data(),
               .y = y_.data(),
               .size = settings.elements,
               .first = executor.world.rank() * settings.elements,
               .seed = settings.seed} {
  const auto scalar = [&](std::optional<double> fixed, Sequence sequence, Index repetition) {
    return fixed ? static_cast<T>(*fixed) : seeded_value<T>(settings.seed, sequence, repetition);
  };
  for (Index r = 0; r < settings.repetitions; ++r) {
    scalars_.push_back(
        {scalar(settings.alpha, Sequence::alpha, r), scalar(settings.beta, Sequence::beta, r)});
  }
  kernels_->fill(vectors_);
  // Loads the kernel and warms the device, and leaves y as it is.
  kernels_->apply(vectors_, {.alpha = 0, .beta = 1});
  executor.device.synchronize(Stream::main);
}

template <class T>
double Axpby<T>::run(const std::function<void(Index)>& observe) {
  const Index chunk = ceil_div(chunk_bytes, std::max<Index>(vectors_.size * size_of<T>, 1 << 20));
  executor_.world.barrier();
  const Stopwatch stopwatch;
  Index done = 0;
  for (const Scalars<T> scalars : scalars_) {
    const bool ends_chunk = done > 0 && done % chunk == 0;
    if (ends_chunk) executor_.device.mark();
    kernels_->apply(vectors_, scalars);
    if (ends_chunk) {
      executor_.device.wait_for_mark();
      observe(done);
    }
    ++done;
  }
  executor_.device.synchronize(Stream::main);
  return stopwatch.seconds();
}

template <class T>
Faults Axpby<T>::verify() {
  Device& device = executor_.device;
  const Index repetitions = std::ssize(scalars_);
  const Buffer<Scalars<T>> scalars(device, repetitions);
  const Buffer<Faults> counts(device, 1);
  device.copy(
      {.to = scalars.data(), .from = scalars_.data(), .bytes = repetitions * size_of<Scalars<T>>},
      Stream::main);
  kernels_->check(vectors_, scalars.data(), repetitions, counts.data());
  Faults faults;
  device.copy({.to = &faults, .from = counts.data(), .bytes = size_of<Faults>}, Stream::main);
  device.synchronize(Stream::main);
  return faults;
}

template class Axpby<float>;
template class Axpby<double>;

}  // namespace halogrid
