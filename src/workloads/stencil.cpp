#include "workloads/stencil.hpp"

#include "grid/capacity.hpp"
#include "problem/load_field.hpp"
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

IntegerStencil::IntegerStencil(const Executor& executor, const StencilPlan& plan,
                               const StencilStart& start)
    : executor_(executor),
      plan_(plan),
      sweeper_(executor, plan.grid, *plan.kernel, {}, Rim::fixed),
      done_(start.steps) {
  load_field(executor.device, plan.grid, start.cells, sweeper_.current());
  executor.world.barrier();
  sweeper_.update_halos();
  executor.synchronize();
}

double IntegerStencil::run(const std::function<Next(Index)>& observe) {
  const int chunk = passes_per_chunk(executor_, plan_.grid.shape);
  executor_.world.barrier();
  const Stopwatch stopwatch;
  Next next = Next::go_on;
  for (Index pass = 1; done_ < plan_.steps && next == Next::go_on; ++pass) {
    const bool ends_chunk = pass % chunk == 0;
    if (ends_chunk) executor_.device.mark();
    const int depth = sweeper_.pass(plan_.steps - done_);
    if (ends_chunk) {
      executor_.meet_at_mark();
      next = observe(done_);
    }
    done_ += depth;
  }
  executor_.synchronize();
  return executor_.world.max(stopwatch.seconds());
}

}  // namespace halogrid
