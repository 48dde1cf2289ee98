#include "health/hash_trial.hpp"

#include <functional>
#include <numeric>

#include "device/scramble.hpp"

namespace halogrid::health {
namespace {

constexpr Index arity = 2;
/// A prime, so that each copy of a preimage falls on other threads.
constexpr std::size_t preimages = 251;

/// Whole waves of a GPU's threads.
Index hash_count(const DeviceInfo& device) {
  return Index{device.units} * (device.is_gpu ? 3072 : 512);
}

Uint256 seeded_element(Index position) {
  const auto digit = [&](Index i) { return seeded_bits(1, 4 * position + i); };
  // Below 2^254, and so below the prime.
  return Uint256::of(digit(3) >> 2U, digit(2), digit(1), digit(0));
}

}  // namespace

HashTrial::HashTrial(Device& device, Watchdog& watchdog)
    : device_(device),
      watchdog_(watchdog),
      hasher_(device, arity),
      hashes_(hash_count(device.info())),
      elements_(device, hashes_ * arity),
      digests_(device, hashes_) {
  std::vector<Uint256> elements;
  elements.reserve(static_cast<std::size_t>(hashes_ * arity));
  for (Index i = 0; i < hashes_ * arity; ++i)
    elements.push_back(seeded_element(i % (arity * Index{preimages})));
  for (Index i = 0; i < hashes_; ++i) {
    expected_.push_back(expected_.size() < preimages ? hasher_.on_host(elements.data() + i * arity)
                                                     : expected_[expected_.size() - preimages]);
  }
  queue_copy(device, elements_.data(), elements.data(), std::ssize(elements));
  device.synchronize(Stream::main);
}

Index HashTrial::bytes(const DeviceInfo& device) {
  return poseidon::Hasher::most_bytes + hash_count(device) * (arity + 1) * size_of<Uint256>;
}

LoadResult HashTrial::run(Seconds duration, const LoadObserver& observe) {
  Load load(watchdog_, hasher_.checksum());
  load.run({.duration = duration}, device_.info().is_gpu ? 32 : 1, observe, [&](Index passes) {
    for (Index pass = 0; pass < passes; ++pass)
      hasher_.queue(elements_.data(), digests_.data(), hashes_);
  });
  const Word checksum = std::transform_reduce(expected_.begin(), expected_.end(), Word{0},
                                              std::plus(), std::mem_fn(&Uint256::word_sum));
  return load.result(count_wrong_digests(), checksum, hashes_);
}

Index HashTrial::count_wrong_digests() const {
  std::vector<Uint256> found(expected_.size());
  const Watchdog::Guard guard(watchdog_, "the device");
  queue_copy(device_, found.data(), digests_.data(), hashes_);
  device_.synchronize(Stream::main);
  return std::transform_reduce(
      found.begin(), found.end(), expected_.begin(), Index{0}, std::plus(),
      [](const Uint256& one, const Uint256& other) { return Index{one == other ? 0 : 1}; });
}

}  // namespace halogrid::health
