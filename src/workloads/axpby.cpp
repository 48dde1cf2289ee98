#include "workloads/axpby.hpp"

namespace halogrid {
namespace {

/// The host waits after about this much of a vector, so that progress is real and a stop comes
/// soon.
Index chunk_bytes(const DeviceInfo& device) { return Index{device.is_gpu ? 16 : 1} << 30; }

/// A pass over a small vector takes as long as one over 1 MiB.
Index passes_over(Index bytes, Index vector_bytes) {
  return ceil_div(bytes, std::max<Index>(vector_bytes, 1 << 20));
}

}  // namespace

template <class T>
Axpby<T>::Axpby(const Executor& executor, const AxpbySettings& settings)
    : executor_(executor),
      duration_(settings.duration),
      checksum_(executor.device),
      load_(executor.watchdog, checksum_),
      kernels_(axpby_kernels<T>(executor.device)),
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
  queue_copy(executor.device, device_scalars_.data(), scalars_.data(), settings.repetitions);
  // One pass to load the kernel and warm the device, before the vectors get their values.
  kernels_->apply(vectors_, {device_scalars_.data(), 1}, checksum_);
  kernels_->fill(vectors_);
  checksum_.take();
}

template <class T>
Index Axpby<T>::round_repetitions(const DeviceInfo& device, Index elements) {
  // Enough that starting over takes little of the time.
  constexpr Index least = 8;
  return std::max(
      least, passes_over(device.is_gpu ? Index{128} << 30 : Index{1} << 30, elements * size_of<T>));
}

template <class T>
bool Axpby<T>::run(const LoadObserver& observe) {
  const auto start_over = [&] {
    if (load_.repetitions() == 0) return;
    kernels_->fill(vectors_);
    executor_.synchronize();
  };
  const auto observe_all = [&](Index done) {
    return observe(load_.repetitions() * std::ssize(scalars_) + done);
  };
  executor_.world.barrier();
  bool whole = true;
  load_.run(
      {.repetitions = 1, .duration = duration_}, 1,
      [&](Index /*rounds*/) { return observe_all(0); },
      [&](Index /*rounds*/) { whole = queue_repetitions(observe_all); }, start_over);
  return whole;
}

template <class T>
bool Axpby<T>::queue_repetitions(const LoadObserver& observe) {
  const auto chunk = static_cast<std::size_t>(
      passes_over(chunk_bytes(executor_.device.info()), vectors_.size * size_of<T>));
  const std::span<const Scalars<T>> scalars(device_scalars_.data(), scalars_.size());
  Device& device = executor_.device;
  for (std::size_t done = 0; done < scalars.size(); done += chunk) {
    if (done > 0 && observe(static_cast<Index>(done)) != Next::go_on && !duration_) return false;
    // The last pass of a chunk keeps the device busy while the host waits for the others.
    const std::span<const Scalars<T>> passes =
        scalars.subspan(done, std::min(chunk, scalars.size() - done));
    kernels_->apply(vectors_, passes.first(passes.size() - 1), checksum_);
    device.mark();
    kernels_->apply(vectors_, passes.last(1), checksum_);
    const Watchdog::Guard guard(executor_.watchdog, "the device");
    device.wait_for_mark();
  }
  return true;
}

template <class T>
AxpbyResult Axpby<T>::verify() {
  Device& device = executor_.device;
  const Buffer<Findings> counts(device, 1);
  kernels_->check(vectors_, device_scalars_.data(), std::ssize(scalars_), counts.data());
  Findings found;
  queue_copy(device, &found, counts.data(), 1);
  device.synchronize(Stream::main);
  // The bits of a NaN are not to be relied on.
  const bool overflowed = found.not_finite > 0;
  const auto expected =
      overflowed ? std::nullopt : std::optional(static_cast<std::uint32_t>(found.checksum));
  return {load_.result(static_cast<Index>(found.wrong), expected, std::ssize(scalars_)),
          overflowed};
}

template class Axpby<float>;
template class Axpby<double>;

}  // namespace halogrid
