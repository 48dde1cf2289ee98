#pragma once

#include <cstddef>
#include <vector>

#include "runtime/index.hpp"

namespace halogrid {

/// Gives each row its own column so that the sum of `cost[row][column]` is least.
/// There must be at least one row, and at least as many columns as rows.
std::vector<std::size_t> cheapest_assignment(const std::vector<std::vector<Index>>& cost);

}  // namespace halogrid
