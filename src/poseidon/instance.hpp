#pragma once

#include <numeric>
#include <stdexcept>
#include <type_traits>

#include "prime/element.hpp"

// Filecoin's instance of Poseidon (Grassi et al., USENIX Security 2021).

namespace halogrid::poseidon {

using Prime = Bls12381;
using Scalar = Element<Prime>;

/// nvcc cannot evaluate GCC's `std::lcm` at compile time.
constexpr std::uint64_t common_multiple(std::uint64_t one, std::uint64_t other) {
  return one / std::gcd(one, other) * other;
}

struct Instance {
  static constexpr std::size_t full_rounds = 8;

  std::size_t arity;

  [[nodiscard]] constexpr std::size_t width() const { return arity + 1; }
  [[nodiscard]] constexpr std::size_t partial_rounds() const {
    if (arity == 2) return 55;
    return arity == 4 ? 56 : 57;
  }
  [[nodiscard]] constexpr std::size_t rounds() const { return full_rounds + partial_rounds(); }
  [[nodiscard]] constexpr bool is_full(std::size_t round) const {
    return round < full_rounds / 2 || round >= full_rounds / 2 + partial_rounds();
  }
  [[nodiscard]] constexpr std::uint64_t domain_tag() const { return (1U << arity) - 1; }

  /// An entry of the mixing matrix is one over this.
  [[nodiscard]] constexpr std::uint64_t denominator(std::size_t row, std::size_t column) const {
    return row + column + width();
  }

  /// The least multiple of all denominators.
  [[nodiscard]] constexpr std::uint64_t common_denominator() const {
    std::uint64_t multiple = 1;
    for (std::size_t sum = 0; sum <= 2 * arity; ++sum)
      multiple = common_multiple(multiple, denominator(sum, 0));
    return multiple;
  }

  /// By how many words the matrix, times that, may lengthen a number.
  [[nodiscard]] constexpr std::size_t mixing_words() const {
    return common_denominator() >> word_bits == 0 ? 1 : 2;
  }
};

/// Calls `work` with the arity as a constant.
template <class Work>
auto with_arity(std::size_t arity, const Work& work) {
  if (arity == 2) return work(std::integral_constant<std::size_t, 2>{});
  if (arity == 4) return work(std::integral_constant<std::size_t, 4>{});
  if (arity == 8) return work(std::integral_constant<std::size_t, 8>{});
  if (arity == 11) return work(std::integral_constant<std::size_t, 11>{});
  throw std::invalid_argument("Poseidon's arity must be 2, 4, 8 or 11");
}

}  // namespace halogrid::poseidon
