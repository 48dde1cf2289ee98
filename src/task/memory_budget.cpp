#include "task/memory_budget.hpp"

#include "runtime/host_memory.hpp"

namespace halogrid {

MemoryBudget::MemoryBudget(const Executor& executor)
    : executor_(executor),
      most_held_bytes_(executor.device.held_bytes() + executor.device.available_bytes()),
      host_bytes_(available_host_share(executor.world.node().size())) {}

void MemoryBudget::require(Index device_bytes, Index host_bytes) const {
  const Device& device = executor_.device;
  const Index held = device.held_bytes() + device_bytes + (device.info().is_gpu ? 0 : host_bytes);
  executor_.synchronize();
  const Watchdog::Guard guard(executor_.watchdog, "another rank");
  if (executor_.world.any(held > most_held_bytes_ || host_bytes > host_bytes_)) throw OverBudget();
}

}  // namespace halogrid
