#pragma once

#include "grid/exact_sum.hpp"
#include "runtime/communicator.hpp"

namespace halogrid {

/// Collective. Of all ranks' sums, rounded once.
inline double total_of(const Communicator& world, ExactSum sum) {
  sum.carry();
  world.sum_in_place(sum.words);
  return sum.value();
}

}  // namespace halogrid
