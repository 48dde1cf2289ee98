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
  device_scalars_ = Buffer<Scalars<T>>(executor.device, settings.repetitions);
  executor.device.copy({.to = device_scalars_.data(),
                        .from = scalars_.data(),
                        .bytes = settings.repetitions * size_of<Scalars<T>>},
                       Stream::main);
  // One pass to load the kernel and warm the device, before the vectors get their values.
  kernels_->apply(vectors_, {device_scalars_.data(), 1});
  kernels_->fill(vectors_);
  executor.device.synchronize(Stream::main);
}

template <class T>
double Axpby<T>::run(const std::function<void(Index)>& observe) {
  const auto chunk = static_cast<std::size_t>(
      ceil_div(chunk_bytes, std::max<Index>(vectors_.size * size_of<T>, 1 << 20)));
  const std::span<const Scalars<T>> scalars(device_scalars_.data(), scalars_.size());
  Device& device = executor_.device;
  executor_.world.barrier();
  const Stopwatch stopwatch;
  for (std::size_t done = 0; done < scalars.size(); done += chunk) {
    if (done > 0) observe(static_cast<Index>(done));
    // The last pass of a chunk keeps the device busy while the host waits for the others.
    const std::span<const Scalars<T>> passes =
        scalars.subspan(done, std::min(chunk, scalars.size() - done));
    kernels_->apply(vectors_, passes.first(passes.size() - 1));
    device.mark();
    kernels_->apply(vectors_, passes.last(1));
    const Watchdog::Guard guard(executor_.watchdog, "the device");
    device.wait_for_mark();
  }
  executor_.synchronize();
  return stopwatch.seconds();
}

template <class T>
Faults Axpby<T>::verify() {
  Device& device = executor_.device;
  const Buffer<Faults> counts(device, 1);
  kernels_->check(vectors_, device_scalars_.data(), std::ssize(scalars_), counts.data());
  Faults faults;
  device.copy({.to = &faults, .from = counts.data(), .bytes = size_of<Faults>}, Stream::main);
  device.synchronize(Stream::main);
  return faults;
}

template class Axpby<float>;
template class Axpby<double>;

}  // namespace halogrid
