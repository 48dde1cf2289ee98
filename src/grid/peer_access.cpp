#include "grid/peer_access.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace halogrid {

void check_peer_access(const std::vector<RankInfo>& ranks, int rank,
                       const std::vector<DeviceInfo>& visible,
                       const std::function<bool(int from, int to)>& reaches) {
  const RankInfo& own = ranks.at(static_cast<std::size_t>(rank));
  for (std::size_t peer = 0; peer < ranks.size(); ++peer) {
    const RankInfo& other = ranks[peer];
    if (other.host != own.host || other.device.uuid == own.device.uuid) continue;
    const auto gpu = std::ranges::find(visible, other.device.uuid, &DeviceInfo::uuid);
    if (gpu != visible.end() && reaches(own.device.ordinal, gpu->ordinal)) continue;
    throw InputError(
        "--transport peer: on {}, rank {}'s GPU ({}) cannot reach rank {}'s ({}): {}; use "
        "--transport nccl",
        own.host, rank, own.device.pci_id, peer, other.device.pci_id,
        gpu == visible.end() ? "the launcher hides it" : "they have no peer access");
  }
}

}  // namespace halogrid
