#pragma once

#include <utility>

#include "poseidon/cauchy_terms.hpp"

namespace halogrid::poseidon {

template <std::size_t Arity>
using State = std::array<Uint256, Arity + 1>;

/// Calls `visit` with 0, 1, ... as constants.
template <class Visit, std::size_t... Number>
HALOGRID_HOST_DEVICE void for_each_constant(std::index_sequence<Number...> /*numbers*/,
                                            const Visit& visit) {
  (visit(std::integral_constant<std::size_t, Number>{}), ...);
}

/// Multiplies by the mixing matrix times its common denominator, adds a constant to element 0, and
/// divides by 2^(32 `mixing_words`). Elements may exceed the prime by 2^-12 of it, before and
/// after.
template <std::size_t Arity>
class Mixing {
 public:
  HALOGRID_HOST_DEVICE static State<Arity> apply(const State<Arity>& state,
                                                 const Uint256& constant) {
    // In a smaller matrix, pairing costs more additions than it saves products.
    if constexpr (width == 12) {
      return in_pairs(state, constant);
    } else {
      State<Arity> mixed;
      for_each_constant(std::make_index_sequence<width>{}, [&](auto number) {
        constexpr std::size_t row = decltype(number)::value;
        mixed[row] = one_row<row>(state, row == 0 ? Sum(constant.words) : Sum());
      });
      return mixed;
    }
  }

  /// Element 1 of that.
  HALOGRID_HOST_DEVICE static Uint256 digest(const State<Arity>& state) {
    return one_row<1>(state, {});
  }

 private:
  static constexpr std::size_t width = Instance{Arity}.width();
  static constexpr std::size_t pairs = width / 2;
  static constexpr std::size_t sum_words = Uint256::size + Instance{Arity}.mixing_words();
  using Sum = ProductSum<sum_words>;

  template <std::size_t Row>
  HALOGRID_HOST_DEVICE static Uint256 one_row(const State<Arity>& state, Sum sum) {
    add_terms<Arity, Terms{Row + width, 1, width}>(sum, state.data());
    return sum.template reduce<Prime>();
  }

  /// Two rows and two columns take three products in place of four, as in Karatsuba's method:
  ///     x / n + y / (n + 1)       = (x + y) / (n + 1) + x / (n (n + 1))
  ///     x / (n + 1) + y / (n + 2) = (x + y) / (n + 1) - y / ((n + 1) (n + 2))
  HALOGRID_HOST_DEVICE static State<Arity> in_pairs(const State<Arity>& state,
                                                    const Uint256& constant) {
    // All of these come first, so that the sums need no registers later.
    const std::array<Words<sum_words>, pairs> shared = shared_parts(state);
    std::array<std::array<Uint256, pairs>, 2> signed_elements;
    HALOGRID_UNROLL
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      signed_elements[0][pair] = state[2 * pair];
      signed_elements[1][pair] = twice_the_prime_less(state[2 * pair + 1]);
    }
    State<Arity> mixed;
    for_each_constant(std::make_index_sequence<width>{}, [&](auto number) {
      constexpr std::size_t row = decltype(number)::value;
      Sum sum(shared[row / 2]);
      if constexpr (row == 0) sum.add(constant.words, 1);
      add_terms<Arity, Terms{row + width, 2, pairs, true}>(sum, signed_elements[row % 2].data());
      mixed[row] = sum.template reduce<Prime>();
    });
    return mixed;
  }

  HALOGRID_HOST_DEVICE static auto shared_parts(const State<Arity>& state) {
    std::array<Uint256, pairs> sums;
    HALOGRID_UNROLL
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      CarryChain chain;
      sums[pair] = wrapping_sum(state[2 * pair], state[2 * pair + 1], chain);
    }
    std::array<Words<sum_words>, pairs> parts;
    for_each_constant(std::make_index_sequence<pairs>{}, [&](auto number) {
      constexpr std::size_t pair = decltype(number)::value;
      Sum sum;
      add_terms<Arity, Terms{2 * pair + width + 1, 2, pairs}>(sum, sums.data());
      parts[pair] = sum.total();
    });
    return parts;
  }

  HALOGRID_HOST_DEVICE static Uint256 twice_the_prime_less(Uint256 number) {
    constexpr Uint256 prime = Prime::value;
    Uint256 doubled_plus_one;
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < Uint256::size; ++i) {
      doubled_plus_one.words[i] =
          prime.words[i] << 1U | (i == 0 ? 1 : prime.words[i - 1] >> (word_bits - 1));
      number.words[i] = ~number.words[i];
    }
    CarryChain chain;
    return wrapping_sum(number, doubled_plus_one, chain);
  }
};

}  // namespace halogrid::poseidon
