#pragma once

#include <string>
#include <vector>

#include "device/rank_info.hpp"

namespace halogrid::app {

/// Two lines for each rank.
std::string describe_ranks(const std::vector<RankInfo>& ranks);

}  // namespace halogrid::app
