#include "workloads/stencil.hpp"

#include <algorithm>

#include "grid/capacity.hpp"
#include "runtime/stopwatch.hpp"
#include "sweep/cpu_kernel.hpp"

namespace halogrid {
namespace {

using Value = StencilRule::Value;

std::unique_ptr<SweepKernel<Value>> kernel_for(Device& device) {
  if constexpr (with_cuda) {
    if (device.info().is_gpu) return cuda::stencil_kernel(device);
  }
  return std::make_unique<cpu::Kernel<StencilRule>>(device, StencilRule{});
}

}  // namespace

StencilPlan::StencilPlan(const Executor& executor, const GridShape& shape, Index step_count)
    : steps(step_count), kernel(kernel_for(executor.device)), grid(even_subgrid(executor, shape)) {
  grid.depth = agree_on_depth(executor, grid, kernel->depths(), steps);
  require_memory(executor, Sweeper<Value>::bytes(grid), describe(shape));
}

Stencil::Stencil(const Executor& executor, const StencilPlan& plan)
    : executor_(executor),
      plan_(plan),
      sweeper_(executor, plan.grid, *plan.kernel, {}, Rim::fixed) {
  const Buffer<Value> ones(executor.device, slab_cells, Memory::host);
  std::fill_n(ones.data(), slab_cells, 1);
  for_each_slab(plan.grid.own_cells(),
                [&](const Block& block) { sweeper_.current().upload(block, ones.data()); });
  sweeper_.update_halos();
  executor.synchronize();
}

double Stencil::run(const std::function<void(Index)>& observe) {
  executor_.world.barrier();
  const Stopwatch stopwatch;
  for (Index done = 0, pass = 1; done < plan_.steps; ++pass) {
    const bool ends_chunk = pass % passes_per_chunk == 0;
    if (ends_chunk) executor_.device.mark();
    const int depth = sweeper_.pass(plan_.steps - done);
    if (ends_chunk) {
      executor_.meet_at_mark();
      observe(done);
    }
    done += depth;
  }
  executor_.synchronize();
  return executor_.world.max(stopwatch.seconds());
}

}  // namespace halogrid
