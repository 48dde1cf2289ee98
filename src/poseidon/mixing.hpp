#pragma once

#include <utility>

#include "poseidon/instance.hpp"

// Times its common denominator, the mixing matrix has small integer entries. A product with one
// takes 8 multiplications of words, where one with a field element takes 64.

namespace halogrid::poseidon {

template <std::size_t Arity>
using State = std::array<Uint256, Arity + 1>;

/// Some adjacent entries of a row of that matrix: `factor` times `entries`.
template <std::size_t Count>
struct RowPart {
  Word factor;
  Words<Count> entries;
};

/// Fails to compile if a number does not fit its word.
template <std::size_t Count>
consteval RowPart<Count> row_part(Instance instance, std::size_t row, std::size_t first_column) {
  const auto word = [](std::uint64_t number) {
    if (number >> word_bits != 0) throw std::overflow_error("more than a word");
    return static_cast<Word>(number);
  };
  // A whole row needs no factor.
  std::uint64_t multiple = Count == instance.width() ? instance.common_denominator() : 1;
  for (std::size_t i = 0; i < Count; ++i)
    multiple = common_multiple(multiple, instance.denominator(row, first_column + i));
  RowPart<Count> part{word(instance.common_denominator() / multiple), {}};
  for (std::size_t i = 0; i < Count; ++i)
    part.entries[i] = word(multiple / instance.denominator(row, first_column + i));
  return part;
}

template <std::size_t Size, std::size_t Count>
HALOGRID_HOST_DEVICE void add_terms(ProductSum<Size>& sum, const Words<Count>& entries,
                                    const Uint256* elements) {
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Count; ++i) sum.add(elements[i].words, entries[i]);
}

template <std::size_t Size, std::size_t Count>
HALOGRID_HOST_DEVICE void add_part(ProductSum<Size>& sum, const RowPart<Count>& part,
                                   const Uint256* elements) {
  ProductSum<Uint256::size + 1> terms;
  add_terms(terms, part.entries, elements);
  sum.add(terms.total(), part.factor);
}

template <std::size_t Arity, std::size_t Row>
HALOGRID_HOST_DEVICE Uint256 mixed_row(const State<Arity>& state, const Uint256& constant) {
  constexpr Instance instance{Arity};
  constexpr std::size_t width = instance.width();
  ProductSum<Uint256::size + instance.mixing_words()> sum(constant);
  if constexpr (instance.common_denominator() / instance.denominator(0, 0) >> word_bits == 0) {
    constexpr auto whole = row_part<width>(instance, Row, 0);
    add_terms(sum, whole.entries, state.data());
  } else {
    // The entries are too long for a word, but half a row has a large common factor.
    constexpr auto left = row_part<width / 2>(instance, Row, 0);
    constexpr auto right = row_part<width - width / 2>(instance, Row, width / 2);
    add_part(sum, left, state.data());
    add_part(sum, right, state.data() + width / 2);
  }
  return sum.template reduce<Prime>();
}

/// The integer matrix times `state`, plus `constants`, over 2^(32 `mixing_words`). The results may
/// exceed the prime by 2^-12 of it.
template <std::size_t Arity, std::size_t... Row>
HALOGRID_HOST_DEVICE State<Arity> mixed(const State<Arity>& state, const Uint256* constants,
                                        std::index_sequence<Row...> /*rows*/) {
  return {mixed_row<Arity, Row>(state, constants[Row])...};
}

}  // namespace halogrid::poseidon
