#pragma once

#include "prime/element_stream.hpp"
#include "workloads/fieldmul_work.hpp"
#include "workloads/load.hpp"

namespace halogrid {

/// Element-wise products of one rank's part of two vectors.
template <class Prime>
class Fieldmul {
 public:
  /// `own` is the rank's part of the global indices.
  Fieldmul(Device& device, Watchdog& watchdog, Range own);

  static constexpr Index element_bytes = 3 * size_of<Uint256>;
  static Index bytes(Index count) { return padded(count) * element_bytes + Checksum::bytes; }

  void fill(std::uint64_t seed);
  /// All values must be below the prime.
  void fill(const ElementSource& a, const ElementSource& b);

  /// Call it once.
  void run(const LoadLength& length, const LoadObserver& observe);

  /// Checks every product, and with them every round's checksum.
  [[nodiscard]] LoadResult verify();

  [[nodiscard]] bool fits_into_cache() const {
    return own_.size() * element_bytes <= device_.info().cache_bytes;
  }

  [[nodiscard]] const fieldmul::Vectors& vectors() const { return vectors_; }

  /// Of one of the `vectors`.
  void save(const Uint256* vector, const ElementSink& sink) const;

 private:
  static Index padded(Index count) { return round_up(count, fieldmul::Vectors::padding); }
  void multiply(Index repetitions) const;
  [[nodiscard]] std::uint64_t sum_of(const auto& work);

  Device& device_;
  Watchdog& watchdog_;
  Range own_;
  Buffer<Uint256> memory_;
  fieldmul::Vectors vectors_;
  Checksum checksum_;
  Load load_;
};

}  // namespace halogrid
