#pragma once

#include "poseidon/constants.hpp"
#include "poseidon/mixing.hpp"
#include "prime/montgomery.hpp"

// No step makes up for the factors that Montgomery's reduction and the integer matrix bring in.
// The state is thus a known multiple of the true one, and the constants are scaled to match. The
// prime is 0.453 of 2^256, and numbers are kept only as small as the next step needs them.

namespace halogrid::poseidon {

/// x^5 / 2^1024, for x below 0.454 of 2^256. The result is below 1.7 times the prime.
HALOGRID_HOST_DEVICE Uint256 fifth_power(const Uint256& x) {
  const Uint256 square = Scalar::lowered(montgomery_square<Prime>(x));
  return montgomery_product<Prime>(x, montgomery_square<Prime>(square));
}

HALOGRID_HOST_DEVICE Uint256 times(const Uint256& x, const FixedFactor& factor) {
  ProductSum<Uint256::size + FixedFactor::reduced_words> sum;
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Uint256::size; ++i) {
    const Uint256 multiple = factor.by_word[i];
    sum.add(multiple.words, x.words[i]);
  }
  return sum.reduce<Prime>();
}

/// Of `Arity` elements below the prime.
template <std::size_t Arity>
HALOGRID_HOST_DEVICE Uint256 hash(const Uint256* elements, const ConstantsView& constants) {
  constexpr Instance instance{Arity};
  const Uint256* added = constants.added;
  const FixedFactor* factor = constants.factors;

  State<Arity> state;
  state[0] = added[0];
  HALOGRID_UNROLL
  for (std::size_t i = 0; i < Arity; ++i) state[i + 1] = elements[i];

  // All rounds share one copy of each step, so that the code fits the instruction cache.
  HALOGRID_ROLLED
  for (unsigned round = 0;; ++round) {
    if (instance.is_full(round)) {
      HALOGRID_UNROLL
      for (std::size_t i = 1; i <= Arity; ++i)
        state[i] = (Scalar{state[i]} + Scalar{added[i]}).value;
    }
    HALOGRID_ROLLED
    for (unsigned done = 0; done < instance.width(); ++done) {
      const Uint256 power = fifth_power(state[0]);
      if (!instance.is_full(round)) {
        state[0] = times(power, *factor++);
        break;
      }
      HALOGRID_UNROLL
      for (std::size_t i = 0; i < Arity; ++i) state[i] = state[i + 1];
      state[Arity] = Scalar::lowered(power);
    }
    if (round + 1 == instance.rounds()) break;
    added += instance.width();
    const Uint256 constant = added[0];
    state = Mixing<Arity>::apply(state, constant);
  }
  return Scalar::lowered(times(Mixing<Arity>::digest(state), *factor));
}

}  // namespace halogrid::poseidon
