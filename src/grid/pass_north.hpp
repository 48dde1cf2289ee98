#pragma once

#include <vector>

#include "grid/partition.hpp"
#include "runtime/communicator.hpp"

namespace halogrid {

/// Collective. Sends `values` to the rank with the row north of this one's, as if the grid were
/// periodic, and returns what arrives from the south.
template <class T>
std::vector<T> pass_north(const Communicator& world, const Subgrid& grid,
                          const std::vector<T>& values) {
  const int north = grid.partition.owner(grid.global_rows().end % grid.shape.ny);
  Communicator::Counts sent(static_cast<std::size_t>(world.size()));
  sent[static_cast<std::size_t>(north)] = values.size();
  return world.all_to_all(values, sent);
}

}  // namespace halogrid
