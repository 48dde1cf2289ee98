#include "grid/peer_access.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace halogrid {

void check_peer_access(const std::vector<RankInfo>& ranks, int rank,
                       const std::vector<DeviceInfo>& visible,
                       const std::function<bool(int from, int to)>& reaches) {
  const RankInfo& own = ranks.at(static_cast<std::size_t>(rank));
  for (const int step : {-1, 1}) {
    const Index neighbour = wrap(rank + step, std::ssize(ranks));
    const RankInfo& other = ranks.at(static_cast<std::size_t>(neighbour));
    if (other.host != own.host || other.device.uuid == own.device.uuid) continue;
    const auto gpu = std::ranges::find(visible, other.device.uuid, &DeviceInfo::uuid);
    if (gpu != visible.end() && reaches(own.device.ordinal, gpu->ordinal)) continue;
    throw InputError(
        "--transport peer: on {}, rank {}'s GPU ({}) cannot reach rank {}'s ({}): {}; use "
        "--transport nccl",
        own.host, rank, own.device.pci_id, neighbour, other.device.pci_id,
        gpu == visible.end() ? "the launcher hides it" : "they have no peer access");
  }
}

}  // namespace halogrid
