#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/rank_info.hpp"

namespace halogrid::app {

/// A line of a summary for each rank, which ends in `describe(rank)`. Of many ranks it lists only
/// those with the lowest, the median and the highest of the `values` that are not NaN, and calls
/// those `what`.
std::string rank_lines(const std::vector<RankInfo>& ranks, const std::vector<double>& values,
                       std::string_view what,
                       const std::function<std::string(std::size_t rank)>& describe);

}  // namespace halogrid::app
