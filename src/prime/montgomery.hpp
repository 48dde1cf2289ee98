#pragma once

#include "prime/product_sum.hpp"

// Products over 2^256, modulo a prime. Each exceeds the plain quotient by less than the prime.

namespace halogrid {

template <class Prime>
HALOGRID_HOST_DEVICE Uint256 montgomery_product(const Uint256& one, const Uint256& other) {
  ProductSum<2 * Uint256::size> sum;
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Uint256::size; ++i) {
    sum.add(one.words, other.words[i], i);
    sum.cancel<Prime>(i);
  }
  return Uint256{sum.total<Uint256::size>()};
}

/// Of a number below 2^255, with 36 products in place of 64.
template <class Prime>
HALOGRID_HOST_DEVICE Uint256 montgomery_square(const Uint256& number) {
  const Words<Uint256::size>& words = number.words;
  ProductSum<2 * Uint256::size> sum;
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Uint256::size; ++i) {
    // Word i, and twice the words above it.
    Words<Uint256::size> row = words;
    HALOGRID_UNROLL
    for (std::size_t j = 1; j < Uint256::size; ++j) {
      if (j > i) row[j] = words[j] << 1U | (j > i + 1 ? words[j - 1] >> (word_bits - 1) : 0);
    }
    sum.add(row, words[i], i, i);
    sum.cancel<Prime>(i);
  }
  return Uint256{sum.total<Uint256::size>()};
}

}  // namespace halogrid
