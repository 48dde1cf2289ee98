#pragma once

#include "prime/primes.hpp"
#include "prime/product_sum.hpp"

namespace halogrid {

/// Modulo 2^256.
HALOGRID_HOST_DEVICE Uint256 wrapping_sum(const Uint256& one, const Uint256& other,
                                          CarryChain& chain) {
  Uint256 sum;
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Uint256::size; ++i)
    sum.words[i] = chain.add(one.words[i], other.words[i]);
  return sum;
}

/// An element of a prime field, in ordinary form.
template <class Prime>
struct Element {
  /// Below the prime.
  Uint256 value;

  static constexpr Element of(std::uint64_t small) { return {Uint256::of(small)}; }

  /// Takes the prime off a number that is as large.
  HALOGRID_HOST_DEVICE static Uint256 lowered(const Uint256& number) {
    CarryChain chain;
    Uint256 result = wrapping_sum(number, negated_prime(), chain);
    const bool fits = chain.add(0, 0) != 0;
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < Uint256::size; ++i)
      result.words[i] = fits ? result.words[i] : number.words[i];
    return result;
  }

  HALOGRID_HOST_DEVICE Element operator+(const Element& other) const {
    CarryChain chain;
    return {lowered(wrapping_sum(value, other.value, chain))};
  }

  /// By Barrett's method (CRYPTO '86), which takes about half the work of two of Montgomery's.
  HALOGRID_HOST_DEVICE Element operator*(const Element& other) const {
    constexpr Uint256 reciprocal = Prime::reciprocal;
    constexpr std::size_t size = Uint256::size;
    constexpr std::size_t guard_words = 2;
    const Words<2 * size> product = product_of(value, other.value).total();
    const Words<size + guard_words> estimate =
        product_of<2 * size, size - guard_words>(reciprocal,
                                                 bits_from<2 * Prime::bits - 256>(product))
            .template total<size - guard_words>();
    const Uint256 quotient = bits_from<guard_words * word_bits + 255 - Prime::bits>(estimate);
    Uint256 rest{
        product_of<size>(negated_prime(), quotient, ProductSum<size>(bits_from<0>(product).words))
            .total()};
    HALOGRID_UNROLL
    for (int i = 0; i < Prime::corrections; ++i) rest = lowered(rest);
    return {rest};
  }

  bool operator==(const Element&) const = default;

  [[nodiscard]] Element power(const Uint256& exponent) const {
    Element result = of(1);
    for (std::size_t bit = Uint256::size * word_bits; bit-- > 0;) {
      result = result * result;
      if ((exponent.words[bit / word_bits] >> bit % word_bits & 1U) != 0) result = result * *this;
    }
    return result;
  }

  /// By Fermat's little theorem.
  [[nodiscard]] Element inverse() const {
    constexpr std::uint64_t ones = ~std::uint64_t{0};
    CarryChain chain;
    return power(wrapping_sum(Prime::value, Uint256::of(ones, ones, ones, ones - 1), chain));
  }

  /// Modulo 2^256.
  static constexpr Uint256 negated_prime() {
    Uint256 negated = Prime::value;
    for (Word& word : negated.words) word = ~word;
    // The prime is odd, so nothing is carried.
    ++negated.words[0];
    return negated;
  }

 private:
  template <unsigned First, std::size_t Size>
  HALOGRID_HOST_DEVICE static Uint256 bits_from(const Words<Size>& number) {
    Uint256 result;
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < Uint256::size; ++i) {
      const std::size_t low = First / word_bits + i;
      const std::uint64_t high = low + 1 < Size ? number[low + 1] : 0;
      result.words[i] = static_cast<Word>((high << word_bits | number[low]) >> First % word_bits);
    }
    return result;
  }
};

}  // namespace halogrid
