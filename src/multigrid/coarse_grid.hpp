#pragma once

#include <optional>

#include "grid/partition.hpp"
#include "multigrid/axis.hpp"
#include "multigrid/weights.hpp"

// The shapes and partitions of the levels. No data is needed but the strengths of the axes.

namespace halogrid {

/// Halves both axes, or only one that is much the stronger. `previous` led to this grid.
Coarsening choose_coarsening(const Subgrid& fine, AxisStrengths strengths,
                             const Coarsening& previous);

/// Each rank keeps the coarse rows that come from its fine ones.
Subgrid coarse_grid(const Subgrid& fine, const Coarsening& coarsening);

/// The coarse cells that this rank's fine cells belong to. They may start in the halo.
Block covering_cells(const Subgrid& coarse, const Coarsening& coarsening);

/// A partition over fewer ranks, if the ranks that have rows have fewer than `least_cells` each.
std::optional<RowPartition> gather_small_shares(const Subgrid& grid, Index least_cells);

/// The same if halving the rows could leave a rank with fine rows but no coarse one.
std::optional<RowPartition> gather_single_rows(const Subgrid& grid);

}  // namespace halogrid
