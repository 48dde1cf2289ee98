#pragma once

#include "poseidon/hash.hpp"
#include "runtime/index.hpp"

// See task/list_work.hpp.

namespace halogrid::poseidon {

template <std::size_t Arity>
struct Hash {
  /// As measured on an H100: more would spill too many registers.
  static constexpr int resident_blocks = [] {
    if (Arity == 2) return 6;
    if (Arity == 4) return 4;
    return Arity == 8 ? 3 : 2;
  }();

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
