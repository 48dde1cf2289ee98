#pragma once

#include <algorithm>

#include "prime/carry_chain.hpp"

namespace halogrid {

/// A sum of long numbers times single words, modulo 2^(32 Size).
///
/// A product of two words fills a pair of words. The pairs at even and at odd positions are kept
/// in two lanes, where they do not overlap, so each product takes one instruction. What a run of
/// pairs carries into a pair that is in use is counted apart. Positions must be constants once
/// loops are unrolled.
template <std::size_t Size>
class ProductSum {
 public:
  ProductSum() = default;

  template <std::size_t Length>
    requires(Length % 2 == 0)
  HALOGRID_HOST_DEVICE explicit ProductSum(const Words<Length>& start) : ends_{Length, 0} {
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < Length; ++i) lanes_[0][i] = start[i];
  }

  /// Adds `factor` times `number`, moved up by `shift` words, but not its words before `first`.
  template <std::size_t Length>
  HALOGRID_HOST_DEVICE void add(const Words<Length>& number, Word factor, std::size_t shift = 0,
                                std::size_t first = 0) {
    const auto add_term = [&](CarryChain& chain, std::size_t i, Word& low, Word& high) {
      chain.add_product(number[i], factor, low, high);
    };
    add_run<Length>({}, shift, first, add_term);
    add_run<Length>({}, shift, first + 1, add_term);
  }

  /// The words from `First` on. What the lower ones would carry into them is left out.
  template <std::size_t First = 0>
  [[nodiscard]] HALOGRID_HOST_DEVICE Words<Size - First> total() const {
    Words<Size - First> sum;
    CarryChain lanes;
    HALOGRID_UNROLL
    for (std::size_t i = First; i < Size; ++i)
      sum[i - First] = lanes.add(lanes_[0][i], lanes_[1][i]);
    CarryChain carries;
    HALOGRID_UNROLL
    for (std::size_t i = First; i < Size; ++i) {
      if (i >= first_carry_) sum[i - First] = carries.add(sum[i - First], carries_[i]);
    }
    return sum;
  }

  /// Montgomery's reduction (Math. Comp. 44, 1985): the sum over 2^(32 (Size - 8)), modulo the
  /// prime. It exceeds the plain quotient by less than the prime, and must fit. Every number that
  /// was added must have reached word 7.
  template <class Prime>
  [[nodiscard]] HALOGRID_HOST_DEVICE Uint256 reduce() {
    constexpr std::size_t steps = Size - Uint256::size;
    HALOGRID_UNROLL
    for (std::size_t position = 0; position < steps; ++position) cancel<Prime>(position);
    return Uint256{total<steps>()};
  }

  /// A step of that: adds the multiple of the prime that makes a word 0.
  template <class Prime>
  HALOGRID_HOST_DEVICE void cancel(std::size_t position) {
    CarryChain merge;
    Word& word = lanes_[position % 2][position];
    word = merge.add(word, lanes_[1 - position % 2][position]);
    const Word factor =
        Prime::negated_inverse == ~Word{0} ? negated(word) : word * Prime::negated_inverse;
    const auto add_term = [factor](CarryChain& chain, std::size_t i, Word& low, Word& high) {
      constexpr Uint256 prime = Prime::value;
      // The multiplier is the busiest unit, and a 1 needs none.
      if (prime.words[i] == 1) {
        low = chain.add(low, factor);
        high = chain.add(high, 0);
      } else {
        chain.add_product(prime.words[i], factor, low, high);
      }
    };
    add_run<Uint256::size>(merge, position, 1, add_term);
    add_run<Uint256::size>({}, position, 0, add_term);
  }

 private:
  /// Adds the terms `first`, `first + 2`, ... of a number.
  template <std::size_t Length, class AddTerm>
  HALOGRID_HOST_DEVICE void add_run(CarryChain chain, std::size_t shift, std::size_t first,
                                    const AddTerm& add_term) {
    const std::size_t lane = (shift + first) % 2;
    std::size_t end = 0;
    HALOGRID_UNROLL
    for (std::size_t i = 0; i < Length; ++i) {
      if (i < first || i % 2 != first % 2 || shift + i >= Size) continue;
      add_term(chain, i, lanes_[lane][shift + i], lanes_[lane][shift + i + 1]);
      end = shift + i + 2;
    }
    if (end > ends_[lane]) {
      // The last pair held at most a few carries, so it had room.
      ends_[lane] = end;
    } else if (end == 0 || end >= Size) {
      return;
    } else if (end == ends_[lane]) {
      lanes_[lane][end] = chain.add(lanes_[lane][end], 0);
    } else {
      carries_[end] = chain.add(carries_[end], 0);
      first_carry_ = std::min(first_carry_, end);
    }
  }

  std::array<Words<Size + 1>, 2> lanes_{};
  Words<Size> carries_{};
  /// From here on, the lanes hold only carries.
  std::array<std::size_t, 2> ends_{};
  std::size_t first_carry_ = Size;
};

/// The lowest `Size` words of a product, without the terms below word `First`.
template <std::size_t Size = 2 * Uint256::size, std::size_t First = 0>
HALOGRID_HOST_DEVICE ProductSum<Size> product_of(const Uint256& one, const Uint256& other,
                                                 ProductSum<Size> sum = {}) {
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Uint256::size; ++i)
    sum.add(one.words, other.words[i], i, First - std::min(i, First));
  return sum;
}

}  // namespace halogrid
