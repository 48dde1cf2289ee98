#include "solver/jacobi.hpp"

#include <cmath>
#include <limits>

#include "grid/capacity.hpp"
#include "problem/load_field.hpp"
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
  hash = survey.hash;
  const double omega = settings.omega.value_or(survey.closed() ? 0.9 : 1);
  agree(executor.world, [&] { structure = find_structure<T>(system, survey, omega); });

  kernels = jacobi_kernels<T>(executor.device, make_rule<T>(structure));
  const Index longest_run =
      std::min(settings.check_every, settings.sweeps.value_or(settings.check_every));
  grid.depth = agree_on_depth(executor, grid, kernels->sweeps().depths(), longest_run);
  require_memory(executor, Sweeper<T>::bytes(grid) + DeviceSystem<T>::bytes(grid, structure), job);
}

template <class T>
Jacobi<T>::Jacobi(const Executor& executor, const System& system, const JacobiPlan<T>& plan,
                  std::optional<SavedIterate> saved)
    : executor_(executor),
      plan_(plan),
      system_(executor, plan.grid, system, plan.structure),
      sweeper_(executor, plan.grid, plan.kernels->sweeps(), system_.view().weights),
      residual_sum_(executor),
      schedule_{.every = plan.settings.check_every, .last = plan.settings.sweeps},
      iteration_(saved ? saved->history.iterations.back() : 0),
      log_(schedule_,
           {plan.settings.tolerance, plan.settings.sweeps, plan.grid.shape,
            double{std::numeric_limits<T>::epsilon()}},
           measure_rhs(), saved ? std::move(saved->history) : History{}) {
  if (saved) {
    load_field(executor.device, plan.grid, saved->x, sweeper_.current());
  } else if (!plan.structure.zero_start) {
    const InputValues start{.name = term_names[Term::start],
                            .read_array = std::bind_front(&System::read, &system, Term::start)};
    load_field(executor.device, plan.grid, start, sweeper_.current(), system.panel_columns());
  }
  executor.world.barrier();
  sweeper_.update_halos();
  executor.synchronize();
}

template <class T>
double Jacobi<T>::measure_rhs() {
  system_.set_boundary_values(sweeper_.current());
  system_.set_boundary_values(sweeper_.next());
  // While x is still 0, the residual is rhs.
  queue_check();
  executor_.device.mark();
  executor_.world.barrier();
  return collect_residual_norm();
}

template <class T>
JacobiResult Jacobi<T>::run(const JacobiObserver& observe) {
  const int chunk = passes_per_chunk(executor_, plan_.grid.shape);
  std::optional<Outcome> outcome;
  executor_.world.barrier();
  const Stopwatch stopwatch;
  for (bool interrupted = false;;) {
    const bool check = interrupted || iteration_ == next_check_;
    const int ahead = mark_and_run_ahead(check, interrupted || iteration_ == schedule_.last);
    if (check) {
      outcome = log_.add(iteration_, collect_residual_norm());
      next_check_ = schedule_.next_after(iteration_);
      if (outcome && ahead > 0) sweeper_.undo_pass();
      if (outcome || interrupted) break;
    } else {
      executor_.meet_at_mark();
    }
    interrupted = observe(iteration_, log_.relative_residual()) != Next::go_on;

    iteration_ += ahead;
    for (int pass = 1; !interrupted && pass < chunk && iteration_ < next_check_; ++pass)
      iteration_ += sweeper_.pass(next_check_ - iteration_);
  }
  executor_.synchronize();
  seconds_ += executor_.world.max(stopwatch.seconds());
  return {.outcome = outcome.value_or(Outcome::interrupted),
          .relative_residual = log_.relative_residual(),
          .seconds = seconds_,
          .history = log_.history()};
}

template <class T>
int Jacobi<T>::mark_and_run_ahead(bool check, bool last) {
  const Index sweeps_to_check = schedule_.next_after(iteration_) - iteration_;
  if (check && !last && sweeps_to_check == 1) {
    sweeper_.sweep_with([&](const Pass<T>& pass) {
      plan_.kernels->check_and_sweep(system_.view(), pass, residual_sum_.target());
      executor_.device.mark();
    });
    return 1;
  }
  if (check) queue_check();
  executor_.device.mark();
  return last ? 0 : sweeper_.pass(sweeps_to_check);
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

template struct JacobiPlan<float>;
template struct JacobiPlan<double>;
template class Jacobi<float>;
template class Jacobi<double>;

}  // namespace halogrid
