#pragma once

#include "device/device.hpp"
#include "task/task.hpp"

namespace halogrid::cuda {

/// The kernels for a `std::variant` of tasks. One CUDA source instantiates it for each variant.
template <class Tasks>
struct TaskKernels {
  /// Loads the kernels, which would otherwise happen during their first runs.
  static void load();

  /// Queues a task on the main stream. Returns the number of tallies that it will leave.
  static int run(const Device& device, const Tasks& task, const Block& region, void* tallies);
};

}  // namespace halogrid::cuda
