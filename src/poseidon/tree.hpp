#pragma once

#include <functional>
#include <vector>

#include "poseidon/hasher.hpp"

namespace halogrid::poseidon {

/// Adjacent subtrees of one size, whose leaves arrive piece by piece. Each level keeps a bounded
/// number of nodes on the device, and hashes them into the next one when it is full.
class Forest {
 public:
  struct Shape {
    Index trees = 0;
    /// A power of the arity.
    Index leaves_per_tree = 1;
    /// The most hashes in one kernel.
    Index batch = 1;
  };

  /// `hasher` must outlive it.
  Forest(Device& device, const Hasher& hasher, const Shape& shape);

  static Index bytes(Index arity, const Shape& shape);

  /// Queues work on the main stream, which reads the leaves from the host or the device.
  void add(const Uint256* leaves, Index count);

  /// Call it once all leaves are in.
  [[nodiscard]] std::vector<Uint256> roots();

  /// After `roots`: whether the host gets the same for one hash of each level.
  [[nodiscard]] std::vector<bool> check_samples() const;

 private:
  struct Level {
    Buffer<Uint256> nodes;
    Index capacity = 0;
    Index size = 0;
  };

  /// Queues the making of some of the nodes that are to be appended.
  using Make = std::function<void(Range some, Uint256* to)>;

  static std::vector<Index> capacities(Index arity, const Shape& shape);
  void append(std::size_t height, Index count, const Make& make);
  void hash_upward(std::size_t height);
  [[nodiscard]] Uint256* sample_of(std::size_t height) const;

  Device& device_;
  const Hasher& hasher_;
  std::vector<Level> levels_;
  /// On the host: some children on each level but the top, and then their parent.
  Buffer<Uint256> samples_;
};

}  // namespace halogrid::poseidon
