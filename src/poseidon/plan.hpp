#pragma once

#include <optional>

#include "poseidon/tree.hpp"

namespace halogrid::poseidon {

struct Settings {
  Index arity = 11;
  /// Of all ranks together.
  Index hashes = 0;
  std::optional<Index> tree_arity;
  /// Whether the elements come through host memory.
  bool uploads = false;
};

/// The largest power of `base` that is at most `limit`, or 1.
Index largest_power(Index base, Index limit);

/// One rank's share of the hashes, and the partitions in which they go through its device.
struct Plan {
  /// One is read, one is hashed, and one is written.
  static constexpr Index partitions_in_flight = 3;

  /// With a tree, the number of hashes must be a power of its arity.
  Plan(const Settings& wanted, int rank, int ranks, const DeviceInfo& device,
       Index available_bytes);

  [[nodiscard]] Index partitions() const { return ceil_div(own.size(), partition_size); }
  [[nodiscard]] Range partition(Index number) const {
    return Range{0, partition_size}.shifted(own.begin + number * partition_size).within(own);
  }

  /// The subtrees over the rank's digests.
  [[nodiscard]] Forest::Shape own_forest() const {
    return {own.size() / subtree_leaves, subtree_leaves, partition_size};
  }
  /// The tree over all ranks' subtrees.
  [[nodiscard]] Forest::Shape crown() const {
    return {1, settings.hashes / subtree_leaves, partition_size};
  }

  [[nodiscard]] Index device_bytes() const;

  Settings settings;
  /// A rank owns whole subtrees of this size.
  Index subtree_leaves = 1;
  Range own;
  Index partition_size = 1;
};

}  // namespace halogrid::poseidon
