#pragma once

#include "device/arena.hpp"
#include "poseidon/constants.hpp"
#include "task/checksum.hpp"

namespace halogrid::poseidon {

/// Hashes of one arity on one device.
class Hasher {
 public:
  /// Of the device's memory.
  static constexpr Index most_bytes = Index{64} << 10;

  Hasher(Device& device, Index arity);

  [[nodiscard]] Index arity() const { return static_cast<Index>(instance_.arity); }

  /// Queues `count` hashes of consecutive elements on the main stream.
  void queue(const Uint256* elements, Uint256* digests, Index count) const;

  /// Of all that `queue` has made.
  [[nodiscard]] Checksum& checksum() { return checksum_; }

  /// One hash, by the calling thread.
  [[nodiscard]] Uint256 on_host(const Uint256* elements) const;

 private:
  Device& device_;
  Instance instance_;
  Constants constants_;
  Arena memory_;
  ConstantsView on_device_;
  Checksum checksum_;
};

}  // namespace halogrid::poseidon
