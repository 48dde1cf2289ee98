#pragma once

#include <cstdint>

#include "device/device.hpp"

namespace halogrid {

/// A sum of 32-bit words that kernels add to. Only its lower half is sure to be right, unless the
/// words are mere counts.
class Checksum {
 public:
  /// So many that the warps of a GPU do not wait for each other.
  static constexpr Index slot_count = 1024;
  static constexpr Index bytes = slot_count * size_of<std::uint64_t>;

  explicit Checksum(Device& device);

  /// On the device. Any of them will do.
  [[nodiscard]] std::uint64_t* slots() const { return slots_.data(); }

  /// Waits for the main stream, and returns what was added since the last call.
  std::uint64_t take();

 private:
  Device& device_;
  Buffer<std::uint64_t> slots_;
  Buffer<std::uint64_t> copy_;
  std::uint64_t taken_ = 0;
};

}  // namespace halogrid
