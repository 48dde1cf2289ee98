#pragma once

#include <cstddef>
#include <span>

#include "grid/executor.hpp"
#include "task/cpu_tasks.hpp"
#include "task/cuda_tasks.hpp"
#include "task/memory_budget.hpp"

namespace halogrid {

/// An executor, with a budget and the memory for tallies. Constructing it is collective, and it
/// must outlive its runners.
struct TaskSpace {
  TaskSpace(const Executor& on, Index usual_bytes)
      : executor(on),
        tallies(on.device, tally_space_bytes, Memory::host),
        budget(on, usual_bytes) {}

  Executor executor;
  Buffer<std::byte> tallies;
  MemoryBudget budget;
};

/// Runs the tasks that the variant `Tasks` lists on a rank's device, in the order of the calls.
template <class Tasks>
class Runner {
 public:
  explicit Runner(const TaskSpace& space) : space_(&space) {}

  /// Does now what would otherwise slow the tasks' first runs.
  static void warm_up(const Device& device) {
    if constexpr (with_cuda) {
      if (device.info().is_gpu) cuda::TaskKernels<Tasks>::load();
    }
  }

  template <class Task>
  void operator()(const Task& task, const Block& region) const {
    static_assert(!TallyTask<Task>);
    static_cast<void>(queue(task, region));
  }

  /// Collective. The tally of all ranks' regions, with the same bits on each.
  template <TallyTask Task>
  [[nodiscard]] TallyOf<Task> tally(const Task& task, const Block& region) const {
    const Executor& executor = space_->executor;
    const auto parts = static_cast<std::size_t>(queue(task, region));
    const Watchdog::Guard guard(executor.watchdog, "the device, or another rank's part of a sum");
    executor.device.synchronize(Stream::main);
    const auto* own = reinterpret_cast<const TallyOf<Task>*>(space_->tallies.data());
    return merged(executor.world.all_gather(merged(std::span(own, parts))));
  }

 private:
  template <class Task>
  [[nodiscard]] int queue(const Task& task, const Block& region) const {
    if (region.rows.empty() || region.columns.empty()) return 0;
    const Device& device = space_->executor.device;
    void* tallies = space_->tallies.data();
    if constexpr (with_cuda) {
      if (device.info().is_gpu) return cuda::TaskKernels<Tasks>::run(device, task, region, tallies);
    }
    return cpu::run_task(device.info().units, task, region, tallies);
  }

  template <class Tallies>
  static auto merged(const Tallies& tallies) {
    typename Tallies::value_type total;
    for (const auto& tally : tallies) total.merge(tally);
    return total;
  }

  const TaskSpace* space_;
};

}  // namespace halogrid
