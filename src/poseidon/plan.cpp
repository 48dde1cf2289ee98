#include "poseidon/plan.hpp"

namespace halogrid::poseidon {

Index largest_power(Index base, Index limit) {
  Index power = 1;
  while (power <= limit / base) power *= base;
  return power;
}

Plan::Plan(const Settings& wanted, int rank, int ranks, const DeviceInfo& device,
           Index available_bytes)
    : settings(wanted) {
  // The ranks' shares then differ by under 2%.
  constexpr Index least_subtrees = 64;
  if (settings.tree_arity)
    subtree_leaves = largest_power(*settings.tree_arity, settings.hashes / ranks / least_subtrees);
  const Range subtrees = Range{0, settings.hashes / subtree_leaves}.part(rank, ranks);
  own = {subtrees.begin * subtree_leaves, subtrees.end * subtree_leaves};

  // Whole waves of the kernels' threads. Pinning host memory is slow, so uploads come in fewer.
  const Index hashes_per_gpu_unit = settings.uploads && settings.arity >= 8 ? 768 : 3072;
  const Index hashes_per_unit = device.is_gpu ? hashes_per_gpu_unit : 256;
  partition_size = std::clamp<Index>(own.size(), 1, device.units * hashes_per_unit);
  while (partition_size > hashes_per_unit && device_bytes() > available_bytes) partition_size /= 2;
}

Index Plan::device_bytes() const {
  Index bytes = 2 * Hasher::most_bytes +
                partitions_in_flight * partition_size * (settings.arity + 1) * size_of<Uint256>;
  if (const std::optional<Index> arity = settings.tree_arity)
    bytes += Forest::bytes(*arity, own_forest()) + Forest::bytes(*arity, crown());
  return bytes;
}

}  // namespace halogrid::poseidon
