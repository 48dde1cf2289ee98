#include "task/memory_budget.hpp"

#include "runtime/host_memory.hpp"

namespace halogrid {

MemoryBudget::MemoryBudget(const Executor& executor, Index usual_bytes)
    : executor_(executor),
      most_held_bytes_(executor.device.held_bytes() + executor.device.allowance(usual_bytes)),
      host_bytes_(available_host_share(executor.world.node().size())) {
  executor_.device.spill_beyond(most_held_bytes_);
}

MemoryBudget::~MemoryBudget() { executor_.device.spill_beyond(std::nullopt); }

void MemoryBudget::require(Index device_bytes, Index host_bytes) const {
  const Device& device = executor_.device;
  const Index left = most_held_bytes_ - device.held_bytes();
  const Index spilled = device.spilled_bytes() + (device_bytes > left ? device_bytes : 0);
  const bool fits = device.info().is_gpu ? spilled + host_bytes <= host_bytes_
                                         : device_bytes + host_bytes <= left;
  executor_.synchronize();
  const Watchdog::Guard guard(executor_.watchdog, "another rank");
  if (executor_.world.any(!fits)) throw OverBudget();
}

}  // namespace halogrid
