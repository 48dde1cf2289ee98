#pragma once

#include <vector>

#include "grid/partition.hpp"

namespace halogrid {

/// Consecutive rows that go from their owner into a halo. Each end counts rows locally.
struct RowTransfer {
  int from_rank = 0;
  int to_rank = 0;
  Index from_row = 0;
  Index to_row = 0;
  Index rows = 0;

  bool operator==(const RowTransfer&) const = default;
};

/// The transfers that `grid.rank` takes part in. Two ranks list those between them in the same
/// order. A halo may reach over several ranks, and around a periodic axis more than once.
std::vector<RowTransfer> plan_halo(const Subgrid& grid);

}  // namespace halogrid
