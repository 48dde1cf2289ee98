#pragma once

#include <optional>

#include "solve/fine_system.hpp"
#include "task/runner.hpp"

namespace halogrid {

/// Collective. A weight for each row that makes the system symmetric, if there are such weights.
/// They undo a division of the rows by their centers, say, which would mislead the coarse levels.
/// The halos of the system and of the result are current. Throws OverBudget.
std::optional<Field<double>> find_row_weights(const TaskSpace& space, const Subgrid& grid,
                                              const FineSystem& system);

}  // namespace halogrid
