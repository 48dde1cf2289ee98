#pragma once

#include <exception>

#include "grid/executor.hpp"

namespace halogrid {

/// Thrown by all ranks at the same point, so that they may unwind.
struct OverBudget : std::exception {};

/// The memory that a rank has to spend, for work whose needs only show along the way. While it
/// lives, arenas that do not fit into a GPU spill to the host.
class MemoryBudget {
 public:
  /// Collective. The budget is the host's free memory and the device's `allowance`.
  MemoryBudget(const Executor& executor, Index usual_bytes);
  ~MemoryBudget();
  MemoryBudget(const MemoryBudget&) = delete;
  MemoryBudget& operator=(const MemoryBudget&) = delete;

  /// Collective. Throws OverBudget unless every rank has this much left.
  void require(Index device_bytes, Index host_bytes = 0) const;

 private:
  Executor executor_;
  Index most_held_bytes_;
  Index host_bytes_;
};

}  // namespace halogrid
