#pragma once

#include <vector>

#include "poseidon/instance.hpp"

namespace halogrid::poseidon {

/// A factor, times 2^64 and each word's weight. A product is then short, and quick to reduce.
struct FixedFactor {
  static constexpr std::size_t reduced_words = 2;

  std::array<Uint256, Uint256::size> by_word;
};

struct ConstantsView {
  const Uint256* added;
  const FixedFactor* factors;
};

/// The constants of `hash`, scaled like its state.
struct Constants {
  explicit Constants(Instance instance);

  [[nodiscard]] ConstantsView view() const { return {added.data(), factors.data()}; }

  /// A row for each round. The first has the domain tag too.
  /// A partial round has a constant for element 0 alone, which takes it in the mixing before.
  std::vector<Uint256> added;
  /// One for each partial round, which brings its power back to the scale of the other elements,
  /// and one that takes the scale out of the digest.
  std::vector<FixedFactor> factors;
};

/// The specification's constants, row by row.
std::vector<Scalar> round_constants(Instance instance);

}  // namespace halogrid::poseidon
