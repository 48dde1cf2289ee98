#include "solver/jacobi.hpp"

#include <cmath>
#include <limits>

#include "grid/capacity.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid {

template <class T>
JacobiPlan<T>::JacobiPlan(const Executor& executor, const System& system,
                          const JacobiSettings& wanted)
    : settings(wanted), grid(even_subgrid(executor, system.shape())) {
  const std::string job = describe(grid.shape);
  // First the least that any system needs, so that a hopeless one is not read.
  require_memory(executor, Sweeper<T>::bytes(grid), job);

  const Survey survey = survey_system(executor.world, system);
  const double omega = settings.omega.value_or(survey.closed() ? 0.9 : 1);
  agree(executor.world, [&] { structure = find_structure<T>(system, survey, omega); });

  const JacobiRule<T> rule = make_rule<T>(structure);
  if constexpr (with_cuda) {
    if (executor.device.info().is_gpu) kernels = cuda::jacobi_kernels<T>(executor.device, rule);
  }
  if (!kernels) kernels = cpu::jacobi_kernels<T>(executor.device, rule);

  const Index longest_run =
      std::min(settings.check_every, settings.sweeps.value_or(settings.check_every));
  grid.depth = agree_on_depth(executor, grid, kernels->sweeps().depths(), longest_run);
  require_memory(executor, Sweeper<T>::bytes(grid) + DeviceSystem<T>::bytes(grid, structure), job);
}

template <class T>
Jacobi<T>::Jacobi(const Executor& executor, const System& system, const JacobiPlan<T>& plan)
    : executor_(executor),
      plan_(plan),
      system_(executor, plan.grid, system, plan.structure),
      sweeper_(executor, plan.grid, plan.kernels->sweeps(), system_.view().weights),
      residual_sum_(executor) {
  system_.set_boundary_values(sweeper_.current());
  system_.set_boundary_values(sweeper_.next());
  // While x is still 0, the residual is rhs.
  queue_check();
  executor.device.mark();
  executor.world.barrier();
  rhs_norm_ = collect_residual_norm();

  if (!plan.structure.zero_start) load_start(executor, plan.grid, system, sweeper_.current());
  executor.world.barrier();
  sweeper_.update_halos();
  executor.synchronize();
}

template <class T>
JacobiResult Jacobi<T>::run(const JacobiObserver& observe) {
  const JacobiSettings& settings = plan_.settings;
  ConvergenceTest test(settings.tolerance, settings.sweeps, plan_.grid.shape,
                       double{std::numeric_limits<T>::epsilon()});
  JacobiResult result;
  double reference_norm = rhs_norm_;

  executor_.world.barrier();
  const Stopwatch stopwatch;
  for (Index iteration = 0, check = 0;;) {
    const int ahead = mark_and_run_ahead(iteration, iteration == check);

    if (iteration == check) {
      const double norm = collect_residual_norm();
      if (iteration == 0 && reference_norm == 0) reference_norm = norm;
      result.history_iterations.push_back(iteration);
      result.history_norms.push_back(norm);
      result.iterations = iteration;
      result.relative_residual = norm == 0 ? 0 : norm / reference_norm;
      if (const auto outcome = test.judge(iteration, result.relative_residual)) {
        result.outcome = *outcome;
        if (ahead > 0) sweeper_.undo_pass();
        break;
      }
      check = next_check(iteration);
    } else {
      executor_.meet_at_mark();
    }
    observe(iteration, result.relative_residual);

    iteration += ahead;
    for (int pass = 1; pass < passes_per_chunk && iteration < check; ++pass) {
      iteration += sweeper_.pass(check - iteration);
    }
  }
  executor_.synchronize();
  result.seconds = executor_.world.max(stopwatch.seconds());
  return result;
}

template <class T>
int Jacobi<T>::mark_and_run_ahead(Index iteration, bool check) {
  const bool last = iteration == plan_.settings.sweeps;
  if (check && !last && next_check(iteration) == iteration + 1) {
    sweeper_.sweep_with([&](const Pass<T>& pass) {
      plan_.kernels->check_and_sweep(system_.view(), pass, residual_sum_.target());
      executor_.device.mark();
    });
    return 1;
  }
  if (check) queue_check();
  executor_.device.mark();
  return last ? 0 : sweeper_.pass(next_check(iteration) - iteration);
}

template <class T>
void Jacobi<T>::queue_check() {
  sweeper_.await_halo();
  plan_.kernels->check(system_.view(), sweeper_.current().origin(), residual_sum_.target());
}

template <class T>
double Jacobi<T>::collect_residual_norm() const {
  return std::sqrt(residual_sum_.total()) / plan_.structure.residual_scale;
}

template <class T>
Index Jacobi<T>::next_check(Index iteration) const {
  const JacobiSettings& settings = plan_.settings;
  const Index regular = iteration - iteration % settings.check_every + settings.check_every;
  return std::min(regular, settings.sweeps.value_or(regular));
}

template struct JacobiPlan<float>;
template struct JacobiPlan<double>;
template class Jacobi<float>;
template class Jacobi<double>;

}  // namespace halogrid
