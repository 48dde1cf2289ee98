#include "command.hpp"
#include "material_results.hpp"
#include "pacer.hpp"
#include "problem_options.hpp"
#include "progress.hpp"
#include "runtime/quantities.hpp"
#include "solve/goal.hpp"
#include "solve/solver.hpp"
#include "solver_common.hpp"

namespace halogrid::app {
namespace {

constexpr Index most_iterations = 1'000'000;

SolveSettings parse_settings(const Options& options) {
  return {.tolerance = options.get("tolerance", parse_positive),
          .max_iterations = options.count("max-iterations", 0, most_iterations)
                                .value_or(SolveSettings{}.max_iterations)};
}

std::string describe_tolerance(const SolveResult& result, const SolveSettings& settings) {
  if (settings.tolerance) return fmt::format("{}", result.tolerance);
  if (result.tolerance == Goal::default_tolerance)
    return fmt::format("the default of {}", result.tolerance);
  return fmt::format("{:.1e}, the level that rounding allows", result.tolerance);
}

std::string describe_imbalance(const RegionSum& imbalance, const GridShape& shape) {
  const Region& region = imbalance.region;
  return fmt::format(
      "no solution: the sources cannot balance. The {} cells connected with row {}, column {} are "
      "sealed off, and their sources and inflows leave {:.6g} over",
      region.cells, region.first_cell / shape.nx, region.first_cell % shape.nx, imbalance.sum);
}

Verdict verdict_of(const SolveResult& result, const SolveSettings& settings,
                   const GridShape& shape) {
  if (result.imbalance) return {"unbalanced", describe_imbalance(*result.imbalance, shape)};
  const bool within = result.relative_residual <= result.tolerance;
  std::string state =
      fmt::format("relative residual {:.6e} is {} {}", result.relative_residual,
                  within ? "within" : "above", describe_tolerance(result, settings));
  if (result.outcome == SolveOutcome::converged) return {"ok", "converged: " + state};
  if (result.outcome == SolveOutcome::interrupted) return stopped_verdict(state);
  if (within) state += ", but the solution has not settled";
  const char* hint = result.has_rounded_rows
                         ? ". Some rows add up to slightly less than 0: if a sealed region was "
                           "rounded to f32, save it in f64 or as a material"
                         : "";
  switch (result.outcome) {
    case SolveOutcome::out_of_iterations:
      return {"not_converged", fmt::format("not converged: {} after the last iteration", state)};
    case SolveOutcome::beyond_precision:
      return {"stalled", fmt::format("stalled: {}; rounding to f64 allows no less", state)};
    case SolveOutcome::indefinite:
      return {
          "indefinite",
          fmt::format("not converged: the system is indefinite, which is beyond this method; {}{}",
                      state, hint)};
    case SolveOutcome::out_of_memory:
      return {"out_of_memory",
              "not solved: the multigrid levels of this system need more memory, so try more GPUs "
              "or nodes"};
    case SolveOutcome::stalled_for_memory:
      return {
          "stalled",
          fmt::format("stalled: {}; a stronger cycle needs more memory, so try more GPUs or nodes",
                      state)};
    default:
      return {"stalled",
              fmt::format("stalled: {}; the system may be indefinite or singular, or have "
                          "neighbours with the sign of center, which is beyond this method{}",
                          state, hint)};
  }
}

std::string method_of(const SolveResult& result) { return result.symmetric ? "CG" : "BiCGStab"; }
std::string cycle_precision(const SolveResult& result) {
  return result.single_precision ? "f32" : "f64";
}

class SolveWorkload final : public Workload {
 public:
  explicit SolveWorkload(const Options& options)
      : problem_(options), material_results_(options), settings_(parse_settings(options)) {
    settings_.keeps_remainder = material_results_.saves_fluxes();
  }

  Preparation prepare(const Context& context) override {
    system_ = problem_.open(context.executor);
    plan_ = std::make_unique<SolvePlan>(context.executor, *system_, settings_);

    Preparation preparation = solver_preparation(context, *system_, size_of<double>,
                                                 plan_->survey.hash, problem_.effective(*system_));
    if (settings_.tolerance) preparation.options.push_back({"tolerance", *settings_.tolerance});
    preparation.options.push_back({"max-iterations", settings_.max_iterations});
    material_results_.prepare(context, *system_, preparation);
    return preparation;
  }

  void resume(const SavedResult& earlier, const std::string& group) override {
    saved_ = saved_iterate(earlier, group, system_->shape());
    earlier_setup_seconds_ = earlier.attribute<double>(group, "setup_seconds");
    earlier_solve_seconds_ = earlier.attribute<double>(group, "solve_seconds");
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    const Executor& executor = context.executor;
    Solver solver(executor, *system_, *plan_, std::exchange(saved_, {}));
    const auto save = [&](ResultFile& to, const SolveResult& result) {
      if (!context.summary_only || result.outcome == SolveOutcome::interrupted)
        to.write_field(solution_dataset(group), plan_->grid, solver.solution());
      return make_report(group, result);
    };
    const SolveResult result = context.telemetry.during([&] {
      Progress progress(executor.world, group);
      return solver.run([&](const SolveResult& so_far) {
        if (progress.due()) {
          progress.show(fmt::format("{} iterations, residual {:.2e}", so_far.iterations(),
                                    so_far.relative_residual),
                        std::nullopt);
        }
        const Next next = pacer.next();
        if (next == Next::pause) pacer.checkpoint([&](ResultFile& to) { return save(to, so_far); });
        return next;
      });
    });
    Report report = save(file, result);
    if (const Material* material = system_->material(); material != nullptr && report.finished) {
      material_results_.write(context, file, group, *material, plan_->grid, solver.solution(),
                              solver.remainder(), result.inflows, report);
    }
    return report;
  }

 private:
  [[nodiscard]] Report make_report(const std::string& group, SolveResult result) const {
    result.setup_seconds += earlier_setup_seconds_;
    result.solve_seconds += earlier_solve_seconds_;
    const GridShape shape = system_->shape();
    const Verdict verdict = verdict_of(result, settings_, shape);
    std::vector<Index> iterations(result.history.size());
    std::iota(iterations.begin(), iterations.end(), 0);

    Report report = solver_report(*system_, {.verdict = verdict,
                                             .seconds = result.setup_seconds + result.solve_seconds,
                                             .relative_residual = result.relative_residual,
                                             .tolerance = result.tolerance,
                                             .converged = result.outcome == SolveOutcome::converged,
                                             .history = {std::move(iterations), result.history}});
    report.work = {static_cast<double>(plan_->grid.own_cells().cells()) / 1e6, "Munknown"};
    report.record.attributes.insert(report.record.attributes.end(),
                                    {{"setup_seconds", result.setup_seconds},
                                     {"solve_seconds", result.solve_seconds},
                                     {"precision", std::string("f64")},
                                     {"method", method_of(result)},
                                     {"cycle_precision", cycle_precision(result)},
                                     {"grid_levels", result.levels.grid},
                                     {"algebraic_levels", result.levels.algebraic},
                                     {"algebraic_unknowns", result.levels.algebraic_unknowns}});
    report.summary = fmt::format(
        "{}: {}, nx {}, ny {}, {} with {} grid and {} algebraic levels in {}\n"
        "  {} iterations in {}, after a set-up of {}\n  {}\n",
        group, system_->name(), shape.nx, shape.ny, method_of(result), result.levels.grid,
        result.levels.algebraic, cycle_precision(result), result.iterations(),
        format_duration(result.solve_seconds), format_duration(result.setup_seconds), verdict.text);
    return report;
  }

  ProblemOptions problem_;
  MaterialResults material_results_;
  SolveSettings settings_;
  std::unique_ptr<System> system_;
  std::unique_ptr<SolvePlan> plan_;
  std::optional<SavedIterate> saved_;
  double earlier_setup_seconds_ = 0;
  double earlier_solve_seconds_ = 0;
};

}  // namespace

Command solve_command() {
  std::vector<OptionSpec> options = ProblemOptions::specs();
  options.insert(options.end(),
                 {{"tolerance", "T",
                   "The most that |rhs - A x| / |rhs| may be (1e-8, or what rounding allows)"},
                  {"max-iterations", "N", "Give up after this many (1000)"},
                  checkpoint_option()});
  return {.name = "solve",
          .description = "Solve a five-point system or a material to full accuracy, by multigrid",
          .examples =
              "  halogrid solve --input rock.h5 --west dirichlet:1 --east dirichlet:0 --sides "
              "neumann:0\n"
              "  mpirun -np 4 halogrid solve --problem poisson --nx 16384 -o run.h5\n",
          .options = options,
          .make = make_workload<SolveWorkload>};
}

}  // namespace halogrid::app
