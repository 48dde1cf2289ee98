#pragma once

#include <cstdint>
#include <span>

#include "grid/shape.hpp"

// Hashes of arrays that tell accidents, not attacks. The fingerprints of an array's parts add up,
// modulo 2^64, to that of the whole, so ranks and threads may split it in any way. Result files
// store them, so they must never change.

namespace halogrid {

constexpr bool can_fingerprint(Index element_bytes) {
  return element_bytes == 1 || element_bytes == 4 || element_bytes == 8;
}

/// The first of the elements has the position `first`.
std::uint64_t fingerprint(Index first, std::span<const std::byte> elements, Index element_bytes);

/// Of a block of an array that is `width` wide, and whose positions start at `origin`.
std::uint64_t fingerprint(const Block& block, Index width, const void* elements,
                          Index element_bytes, Index origin = 0);

std::uint64_t fingerprint(const GridShape& shape);

}  // namespace halogrid
