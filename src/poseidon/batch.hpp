#pragma once

#include <variant>

#include "grid/executor.hpp"
#include "poseidon/plan.hpp"
#include "prime/element_stream.hpp"
#include "workloads/load.hpp"

namespace halogrid::poseidon {

/// Element i is i + `offset`.
struct Counting {
  std::uint64_t offset = 0;
};

/// A source's elements must be below the prime.
using Input = std::variant<Counting, ElementSource>;

struct BatchResult {
  /// Its repetitions are single hashes, and its seconds those that the device spent on them.
  LoadResult hashing;
  /// Digests and nodes that the host has made again. `wrong_values` counts among these, and a root
  /// that is not the first rank's.
  Index checked = 0;
  double tree_seconds = 0;
  /// The same on every rank.
  std::optional<Uint256> root;
};

/// Streams a rank's hashes through its device. While one partition is hashed, the next is read and
/// uploaded, and the one before is downloaded and written.
class Batch {
 public:
  Batch(const Executor& executor, const Plan& plan, Input input);

  /// Collective. `sink` may be empty. `observe` is told the hashes made so far. Returns false,
  /// and builds no tree, if it has stopped any rank before its last hash.
  bool run(const ElementSink& sink, const LoadObserver& observe);

  /// After `run`, hashes a partition that is still on the device again and again.
  void hold_load(Seconds duration, const LoadObserver& observe);

  [[nodiscard]] const BatchResult& result() const { return result_; }

 private:
  /// What a partition needs on its way.
  struct Slot {
    Slot(Device& device, const Plan& plan);

    Range hashes;
    Buffer<Uint256> host_elements;
    Buffer<Uint256> elements;
    Buffer<Uint256> digests;
    Buffer<Uint256> host_digests;
    std::unique_ptr<Event> begun;
    std::unique_ptr<Event> hashed;
    std::unique_ptr<Event> tree_grown;
    std::unique_ptr<Event> downloaded;
  };

  [[nodiscard]] Slot& slot_of(Index partition);
  void supply(const Slot& slot);
  void start(const Slot& slot);
  void await(const Slot& slot) const;
  void finish(const Slot& slot, const ElementSink& sink);
  void check_samples(const Slot& slot);
  void count_check(bool right);
  void finish_tree(Forest& forest, const Hasher& hasher);

  Executor executor_;
  Plan plan_;
  Input input_;
  Hasher hasher_;
  std::optional<Hasher> tree_hasher_;
  std::optional<Forest> forest_;
  std::vector<Slot> slots_;
  BatchResult result_;
};

}  // namespace halogrid::poseidon
