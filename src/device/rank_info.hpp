#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace halogrid {

/// Where one rank runs.
struct RankInfo {
  std::string host;
  std::string cores;
  DeviceInfo device;
};

inline bool share_gpus(const std::vector<RankInfo>& ranks) {
  std::set<std::string> seen;
  return std::ranges::any_of(ranks, [&](const RankInfo& rank) {
    return rank.device.is_gpu && !seen.insert(rank.device.uuid).second;
  });
}

}  // namespace halogrid
