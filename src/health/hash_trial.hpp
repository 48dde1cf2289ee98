#pragma once

#include <vector>

#include "poseidon/hasher.hpp"
#include "workloads/load.hpp"

namespace halogrid::health {

/// Poseidon on a list that repeats a few seeded preimages, so that the host can afford to know
/// every digest.
class HashTrial {
 public:
  HashTrial(Device& device, Watchdog& watchdog);

  static Index bytes(const DeviceInfo& device);

  /// Verifies each round's checksum, and the last digests. A repetition is one hash.
  LoadResult run(Seconds duration, const LoadObserver& observe);

  /// On the device.
  [[nodiscard]] Uint256* elements() const { return elements_.data(); }

 private:
  [[nodiscard]] Index count_wrong_digests() const;

  Device& device_;
  Watchdog& watchdog_;
  poseidon::Hasher hasher_;
  Index hashes_;
  Buffer<Uint256> elements_;
  Buffer<Uint256> digests_;
  std::vector<Uint256> expected_;
};

}  // namespace halogrid::health
