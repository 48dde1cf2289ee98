#pragma once

#include <functional>
#include <vector>

#include "device/rank_info.hpp"

namespace halogrid {

/// Throws an InputError unless the GPU of `rank` can write into those of all ranks on its host:
/// deep halos and coarse grids join more than consecutive ones. `reaches` tells that for two of the
/// GPUs that it sees.
void check_peer_access(const std::vector<RankInfo>& ranks, int rank,
                       const std::vector<DeviceInfo>& visible,
                       const std::function<bool(int from, int to)>& reaches);

}  // namespace halogrid
