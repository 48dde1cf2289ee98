#include "solve/solver.hpp"

#include "grid/capacity.hpp"
#include "runtime/stopwatch.hpp"
#include "solve/krylov.hpp"
#include "solve/krylov_tasks.hpp"
#include "solve/row_weights.hpp"

namespace halogrid {
namespace {

/// Of f64, the size of the grid. The few systems that need more find out when they build their
/// cycle.
constexpr Index fields_in_memory = 19;

/// What a solve takes of a GPU at most, unless it is given another limit. On a small grid the halos
/// weigh more, and the memory does not matter.
Index gpu_bytes(const Subgrid& grid) {
  constexpr Index per_unknown = 160;
  constexpr Index least = Index{16} << 20;
  return std::max(least, per_unknown * grid.local_cells().cells());
}

/// One solve. It goes in passes, each of which starts from the true residual.
class Iteration {
 public:
  Iteration(const TaskSpace& space, FluxSystem& system, const SolveSettings& settings,
            const SolveObserver& observe, Stopwatch& clock, std::vector<double> earlier_norms)
      : space_(space),
        system_(system),
        settings_(settings),
        observe_(observe),
        clock_(clock),
        result_(begun(clock, std::move(earlier_norms))),
        measured_(system.measure()),
        goal_(settings.tolerance, system.grid().shape, system.rhs_norm(), system.weakest_coupling(),
              first_reading()),
        choice_(first_cycle(system.grid().shape, system.contrast(), system.has_walls())) {
    result_.history.back() = measured_.norm;
    result_.inflows = measured_.inflows;
    result_.symmetric = system.view().stencil.symmetric;
    result_.has_rounded_rows = system.has_rounded_rows();
  }

  /// Its set-up time is this rank's.
  SolveResult run() {
    result_.imbalance = system_.unbalanced_sources();
    result_.outcome = result_.imbalance ? SolveOutcome::unbalanced : iterate();
    // Those who give a tolerance are told whether it was met.
    if (settings_.tolerance && result_.outcome == SolveOutcome::out_of_iterations &&
        goal_.within_tolerance(measured_))
      result_.outcome = SolveOutcome::converged;
    result_.relative_residual = goal_.relative(measured_.norm);
    result_.tolerance = goal_.tolerance(measured_);
    return std::move(result_);
  }

 private:
  enum class PassEnd : std::uint8_t {
    settled,
    out_of_digits,
    too_slow,
    indefinite,
    out_of_iterations,
    stopped
  };

  static std::optional<SolveOutcome> final_outcome(PassEnd end) {
    if (end == PassEnd::indefinite) return SolveOutcome::indefinite;
    if (end == PassEnd::out_of_iterations) return SolveOutcome::out_of_iterations;
    if (end == PassEnd::stopped) return SolveOutcome::interrupted;
    return std::nullopt;
  }

  /// With room for the norm at the start.
  static SolveResult begun(const Stopwatch& clock, std::vector<double> earlier_norms) {
    SolveResult result;
    result.setup_seconds = clock.seconds();
    result.history = earlier_norms.empty() ? std::vector{0.0} : std::move(earlier_norms);
    return result;
  }

  /// An earlier run's first residual remains the reference.
  [[nodiscard]] Reading first_reading() const {
    Reading first = measured_;
    if (result_.iterations() > 0) first.norm = result_.history.front();
    return first;
  }

  Next show(const Reading& reading) {
    result_.history.push_back(reading.norm);
    result_.inflows = reading.inflows;
    result_.relative_residual = goal_.relative(reading.norm);
    result_.tolerance = goal_.wanted();
    result_.solve_seconds = clock_.seconds() - result_.setup_seconds;
    const Stopwatch away;
    const Next next = observe_(result_);
    clock_.leave_out(away.seconds());
    return next;
  }

  SolveOutcome iterate() {
    if (starts_at_the_solution()) return SolveOutcome::converged;
    if (!build_cycle(choice_)) return SolveOutcome::out_of_memory;

    for (bool refining = false;;) {
      const double norm_before = measured_.norm;
      const PassEnd end = pass(refining);
      measured_ = system_.measure();
      result_.history.back() = measured_.norm;
      if (end != PassEnd::settled || !refining) result_.inflows = measured_.inflows;

      if (const std::optional<SolveOutcome> outcome = final_outcome(end)) return *outcome;
      if (end == PassEnd::too_slow) {
        if (const std::optional<SolveOutcome> failure = strengthen()) return *failure;
      } else if (end == PassEnd::settled && survives_narrowing()) {
        if (is_good(refining)) return SolveOutcome::converged;
        if (refining && !(measured_.norm < norm_before / 2)) return why_stuck();
      }
      refining = end == PassEnd::settled;
    }
  }

  bool starts_at_the_solution() {
    const bool small = measured_.norm <= measured_.rounding && goal_.within_tolerance(measured_);
    return small && survives_narrowing() && settled(measured_);
  }

  /// False if the last pass has judged x on too wide a scale.
  bool survives_narrowing() {
    return !goal_.narrow_to(measured_) || goal_.solution_settled(measured_);
  }

  [[nodiscard]] bool settled(const Reading& reading) const {
    return goal_.solution_settled(reading) && goal_.inflows_settled(reading);
  }

  /// Only a refinement may plead rounding. It starts so near the solution that its recurrences for
  /// the inflows can be trusted.
  [[nodiscard]] bool is_good(bool refined) const {
    if (refined) return goal_.within_tolerance(measured_);
    return goal_.relative(measured_.norm) <= goal_.wanted() && goal_.inflows_settled(measured_);
  }

  PassEnd pass(bool refining) {
    if (measured_.norm == 0) return PassEnd::settled;
    krylov_->restart(measured_.norm);
    const double aim = goal_.aim(measured_, refining);
    Patience patience = is_last_cycle_ ? Patience::with_last_cycle() : Patience::with_early_cycle();
    while (result_.iterations() < settings_.max_iterations) {
      const std::variant<Reading, Breakdown> step = krylov_->step();
      if (const Breakdown* breakdown = std::get_if<Breakdown>(&step))
        return *breakdown == Breakdown::indefinite ? PassEnd::indefinite : PassEnd::too_slow;
      const auto& reading = std::get<Reading>(step);
      const Next next = show(reading);

      if (std::hypot(reading.norm, reading.pinned) <= aim && settled(reading))
        return PassEnd::settled;
      if (next == Next::stop) return PassEnd::stopped;
      // Any further, and a cycle in f32 would meet subnormal numbers.
      if (reading.norm < 1e-22 * measured_.norm) return PassEnd::out_of_digits;
      if (!patience.lasts_after(reading.norm)) return PassEnd::too_slow;
    }
    return PassEnd::out_of_iterations;
  }

  /// False if there is not the memory for it.
  bool build_cycle(const CycleChoice& choice) {
    const Stopwatch stopwatch;
    krylov_.reset();
    try {
      krylov_ = make_krylov(space_, system_, choice, row_weights_ ? &*row_weights_ : nullptr);
    } catch (const OverBudget&) {
      return false;
    }
    space_.executor.synchronize();
    choice_ = choice;
    result_.setup_seconds += stopwatch.seconds();
    result_.single_precision = choice.single_precision;
    result_.levels = krylov_->levels();
    is_last_cycle_ = is_last_cycle_ || result_.levels.grid == 0;
    return true;
  }

  /// Starts over with a cycle for the symmetric system, if weights for the rows make it one.
  bool weigh_rows() {
    const Stopwatch stopwatch;
    try {
      row_weights_ = find_row_weights(space_, system_.grid(), system_.view());
    } catch (const OverBudget&) {
      return false;
    }
    result_.setup_seconds += stopwatch.seconds();
    if (!row_weights_) return false;
    is_last_cycle_ = false;
    return build_cycle(first_cycle(system_.grid().shape, HUGE_VAL, true));
  }

  /// Prepares another pass after one that was too slow, or says why there is none.
  std::optional<SolveOutcome> strengthen() {
    if (!result_.symmetric && std::isfinite(measured_.norm) &&
        !std::exchange(sought_row_weights_, true) && weigh_rows())
      return std::nullopt;
    if (is_last_cycle_ && result_.levels.grid > 0) return SolveOutcome::stalled_for_memory;
    if (is_last_cycle_ || !std::isfinite(measured_.norm)) return SolveOutcome::stalled;
    if (build_cycle(stronger_cycle(system_.grid().shape, choice_))) return std::nullopt;
    is_last_cycle_ = true;
    return build_cycle(choice_) ? std::nullopt : std::optional(SolveOutcome::out_of_memory);
  }

  /// The recurrence has converged, but the true residual does not follow it.
  SolveOutcome why_stuck() {
    result_.imbalance = system_.trapped_residual(measured_);
    return result_.imbalance ? SolveOutcome::unbalanced : SolveOutcome::beyond_precision;
  }

  const TaskSpace& space_;
  FluxSystem& system_;
  const SolveSettings& settings_;
  const SolveObserver& observe_;
  Stopwatch& clock_;
  SolveResult result_;
  /// The last true reading.
  Reading measured_;
  Goal goal_;
  CycleChoice choice_;
  bool is_last_cycle_ = false;
  bool sought_row_weights_ = false;
  std::optional<Field<double>> row_weights_;
  std::unique_ptr<Krylov> krylov_;
};

}  // namespace

SolvePlan::SolvePlan(const Executor& executor, const System& system, const SolveSettings& wanted)
    : settings(wanted),
      grid(level_grid(system.shape(), RowPartition::even(system.shape().ny, executor.world.size()),
                      executor.world.rank())) {
  require_spillable_memory(executor, fields_in_memory * Field<double>::bytes(grid), gpu_bytes(grid),
                           describe(grid.shape));
  survey = survey_system(executor.world, system);
  agree(executor.world, [&] { scales = Scales(system, survey); });

  // Not the tasks for row weights, which few systems need.
  warm_up_cycles(executor.device);
  Runner<KrylovTasks>::warm_up(executor.device);
  Runner<RegionTasks>::warm_up(executor.device);
  Runner<SystemTasks>::warm_up(executor.device);
}

Solver::Solver(const Executor& executor, const System& system, const SolvePlan& plan,
               std::optional<SavedIterate> saved)
    : plan_(plan),
      space_(executor, gpu_bytes(plan.grid)),
      loaded_(executor, plan.grid, system, plan.survey, plan.scales, saved ? &saved->x : nullptr),
      earlier_norms_(saved ? std::move(saved->history.norms) : std::vector<double>{}) {
  if (plan.settings.keeps_remainder) loaded_.remainder.emplace(executor.device, plan.grid);
}

SolveResult Solver::run(const SolveObserver& observe) {
  const Communicator& world = space_.executor.world;
  world.barrier();
  Stopwatch stopwatch;
  FluxSystem system(space_, plan_.grid, loaded_, plan_.scales);
  Iteration iteration(space_, system, plan_.settings, observe, stopwatch,
                      std::move(earlier_norms_));
  SolveResult result = iteration.run();
  if (loaded_.remainder) update_halo(space_.executor, plan_.grid, *loaded_.remainder);
  space_.executor.synchronize();

  const double all_seconds = world.max(stopwatch.seconds());
  result.setup_seconds = world.max(result.setup_seconds);
  result.solve_seconds = all_seconds - result.setup_seconds;
  return result;
}

}  // namespace halogrid
