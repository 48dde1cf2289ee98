#pragma once

#include <cstdint>

#include "device/host_device.hpp"

namespace halogrid {

/// SplitMix64's output function (Steele, Lea and Flood, 2014).
HALOGRID_HOST_DEVICE std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// An entry of a random sequence that depends on nothing but the seed.
HALOGRID_HOST_DEVICE std::uint64_t seeded_bits(std::uint64_t seed, std::int64_t position) {
  constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15U;
  return scramble(scramble(seed) + static_cast<std::uint64_t>(position + 1) * golden_gamma);
}

}  // namespace halogrid
