#pragma once

#include "poseidon/hash.hpp"
#include "task/list_work.hpp"

namespace halogrid::poseidon {

/// As measured on an H100: more would spill too many registers.
constexpr int resident_blocks_for(std::size_t arity) {
  if (arity == 2) return 6;
  if (arity == 4) return 4;
  return arity == 8 ? 3 : 2;
}

template <std::size_t Arity>
struct Hash {
  static constexpr ListShape shape{.resident_blocks = resident_blocks_for(Arity)};

  ConstantsView constants;
  const Uint256* elements;
  Uint256* digests;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    const Uint256 digest = hash<Arity>(elements + i * Index{Arity}, constants);
    digests[i] = digest;
    return digest.word_sum();
  }
};

struct CountUp {
  std::uint64_t first;
  Uint256* elements;

  HALOGRID_HOST_DEVICE Word operator()(Index i) const {
    elements[i] = Uint256::of(first + static_cast<std::uint64_t>(i));
    return 0;
  }
};

}  // namespace halogrid::poseidon
