#pragma once

#include "poseidon/instance.hpp"

// Times its common denominator, the mixing matrix has small integer entries. A product with one
// takes 8 multiplications of words, where one with a field element takes 64.

namespace halogrid::poseidon {

/// The fractions 1 / n for `count` values of n, from `first` on.
struct Terms {
  std::size_t first;
  std::size_t step;
  std::size_t count;
  /// Whether they are 1 / n - 1 / (n + 1) instead.
  bool differences = false;

  [[nodiscard]] constexpr std::uint64_t denominator(std::size_t i) const {
    const std::uint64_t n = first + i * step;
    return differences ? n * (n + 1) : n;
  }

  [[nodiscard]] constexpr std::uint64_t common_denominator() const {
    std::uint64_t multiple = 1;
    for (std::size_t i = 0; i < count; ++i) multiple = common_multiple(multiple, denominator(i));
    return multiple;
  }

  [[nodiscard]] constexpr std::uint64_t sum_times(std::uint64_t multiple) const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += multiple / denominator(i);
    return sum;
  }

  [[nodiscard]] constexpr Terms part(std::size_t begin, std::size_t end) const {
    return {first + begin * step, step, end - begin, differences};
  }
};

constexpr bool fits_a_word(std::uint64_t number) { return number >> word_bits == 0; }

/// Adds each element times its fraction of `Multiple`, which must fit a word.
template <std::uint64_t Multiple, Terms Fractions, std::size_t Size>
HALOGRID_HOST_DEVICE void add_short_terms(ProductSum<Size>& sum, const Uint256* elements) {
  constexpr Terms fractions = Fractions;
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < fractions.count; ++i)
    sum.add(elements[i].words, static_cast<Word>(Multiple / fractions.denominator(i)));
}

/// The same where all those fractions together fit a word, so that a column fits two.
template <std::uint64_t Multiple, Terms Fractions>
HALOGRID_HOST_DEVICE Words<Uint256::size + 1> small_sum(const Uint256* elements) {
  constexpr Terms fractions = Fractions;
  Words<Uint256::size + 1> sum;
  std::uint64_t column = 0;
  HALOGRID_UNROLL
  for (std::size_t word = 0; word < Uint256::size; ++word) {
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < fractions.count; ++i)
      column += std::uint64_t{elements[i].words[word]} *
                static_cast<Word>(Multiple / fractions.denominator(i));
    sum[word] = static_cast<Word>(column);
    column >>= word_bits;
  }
  sum[Uint256::size] = static_cast<Word>(column);
  return sum;
}

/// Adds each element times its fraction of the matrix's common denominator.
template <std::size_t Arity, Terms Fractions, std::size_t Size>
HALOGRID_HOST_DEVICE void add_terms(ProductSum<Size>& sum, const Uint256* elements) {
  constexpr Terms fractions = Fractions;
  constexpr std::uint64_t whole = Instance{Arity}.common_denominator();
  constexpr std::uint64_t own = fractions.common_denominator();
  if constexpr (fits_a_word(whole / fractions.denominator(0))) {
    add_short_terms<whole, fractions>(sum, elements);
  } else if constexpr (fits_a_word(fractions.sum_times(own))) {
    // The entries are too long for a word, but have a large common factor.
    static_assert(fits_a_word(whole / own));
    sum.add(small_sum<own, fractions>(elements), static_cast<Word>(whole / own));
  } else {
    constexpr std::size_t half = fractions.count / 2;
    add_terms<Arity, fractions.part(0, half)>(sum, elements);
    add_terms<Arity, fractions.part(half, fractions.count)>(sum, elements + half);
  }
}

}  // namespace halogrid::poseidon
