#include <cmath>
#include <limits>

#include "command.hpp"
#include "material_results.hpp"
#include "pacer.hpp"
#include "precision.hpp"
#include "problem_options.hpp"
#include "progress.hpp"
#include "runtime/quantities.hpp"
#include "solver/jacobi.hpp"
#include "solver_common.hpp"

namespace halogrid::app {
namespace {

double parse_omega(const std::string& text) {
  const double omega = parse_real(text);
  if (omega >= 1e-6 && omega < 2) return omega;
  throw InputError("{} is not at least 1e-6 and below 2", text);
}

JacobiSettings parse_settings(const Options& options) {
  JacobiSettings settings{
      .sweeps = options.count("sweeps", 0, most_sweeps),
      .tolerance = options.get("tolerance", parse_positive),
      .check_every =
          options.count("check-every", 1, most_sweeps).value_or(CheckSchedule::default_every),
      .omega = options.get("omega", parse_omega)};
  const Index checks = ceil_div(settings.sweeps.value_or(0), settings.check_every);
  // Where the distance was left to halogrid, or the run may well end sooner, it grows as needed.
  if (checks > History::most_checks && !settings.tolerance &&
      settings.check_every != CheckSchedule::default_every) {
    options.refuse("check-every", fmt::format("that makes {} checks; a history is limited to {}",
                                              checks, History::most_checks));
  }
  if (settings.sweeps || settings.tolerance) return settings;
  if (options.has("input")) throw InputError("jacobi --input needs --sweeps or --tolerance");
  // On `ones` the values quadruple with every sweep.
  settings.sweeps = options.text("problem") == "ones" ? 4 : 1000;
  return settings;
}

Verdict verdict_of(const JacobiResult& result, const JacobiSettings& settings,
                   bool single_precision) {
  const std::string residual = fmt::format("relative residual {:.6e}", result.relative_residual);
  const double tolerance = settings.tolerance.value_or(0);
  switch (result.outcome) {
    case Outcome::swept:
      return {"ok", residual + "; no tolerance was asked for"};
    case Outcome::converged:
      return {"ok", fmt::format("converged: {} is within {}", residual, tolerance)};
    case Outcome::out_of_sweeps:
      return {"not_converged", fmt::format("not converged: {} is above {} after the last sweep",
                                           residual, tolerance)};
    case Outcome::stalled:
      return {
          "stalled",
          fmt::format(
              "stalled: {} is above {} and no longer falls; the tolerance may be beyond {}, or the "
              "system may have no solution, need a smaller --omega, or be too stiff for Jacobi",
              residual, tolerance, single_precision ? "f32" : "f64")};
    case Outcome::interrupted:
      return stopped_verdict(residual);
    case Outcome::diverged:
      break;
  }
  return {"diverged",
          fmt::format(
              "diverged: {}; Jacobi is sure to converge only with a dominant "
              "diagonal and --omega at most 1",
              std::isfinite(result.relative_residual) ? residual : "the residual is not finite")};
}

/// Shows the rate and the time to the last sweep, or to the tolerance at the recent rate of decay.
class JacobiProgress {
 public:
  JacobiProgress(const Communicator& world, const std::string& group, const GridShape& shape,
                 const JacobiSettings& settings)
      : progress_(world, group), shape_(shape), settings_(settings) {}

  void operator()(Index sweeps, double residual) {
    if (!first_sweeps_) {
      first_sweeps_ = last_sweeps_ = sweeps;
      last_residual_ = residual;
    }
    const Index made = sweeps - *first_sweeps_;
    if (made == 0 || !progress_.due()) return;
    double sweeps_left =
        settings_.sweeps ? static_cast<double>(*settings_.sweeps - sweeps) : HUGE_VAL;
    if (settings_.tolerance && residual < last_residual_) {
      const double decay =
          std::log(last_residual_ / residual) / static_cast<double>(sweeps - last_sweeps_);
      sweeps_left = std::min(sweeps_left, std::log(residual / *settings_.tolerance) / decay);
    }
    const double seconds = progress_.seconds();
    const double seconds_left = sweeps_left * seconds / static_cast<double>(made);
    progress_.show(fmt::format("{} sweeps, residual {:.2e}, {:.1f} GCell/s", sweeps, residual,
                               gcells_per_second(shape_, made, seconds)),
                   std::isfinite(seconds_left) ? std::optional(seconds_left) : std::nullopt);
    if (residual != last_residual_) last_sweeps_ = sweeps;
    last_residual_ = residual;
  }

 private:
  Progress progress_;
  GridShape shape_;
  JacobiSettings settings_;
  std::optional<Index> first_sweeps_;
  Index last_sweeps_ = 0;
  double last_residual_ = 0;
};

template <class T>
class JacobiWorkload final : public Workload {
 public:
  explicit JacobiWorkload(const Options& options)
      : problem_(options), material_results_(options), settings_(parse_settings(options)) {}

  Preparation prepare(const Context& context) override {
    system_ = problem_.open(context.executor);
    plan_ = std::make_unique<JacobiPlan<T>>(context.executor, *system_, settings_);

    std::vector<Attribute> options = problem_.effective(*system_);
    options.push_back({"precision", precision_name<T>()});
    if (settings_.sweeps) options.push_back({"sweeps", *settings_.sweeps});
    if (settings_.tolerance) options.push_back({"tolerance", *settings_.tolerance});
    options.push_back({"check-every", settings_.check_every});
    options.push_back({"omega", plan_->structure.omega});
    Preparation preparation =
        solver_preparation(context, *system_, size_of<T>, plan_->hash, options);
    material_results_.prepare(context, *system_, preparation);
    return preparation;
  }

  void resume(const SavedResult& earlier, const std::string& group) override {
    saved_ = saved_iterate(earlier, group, system_->shape());
    earlier_sweeps_ = saved_->history.iterations.back();
    earlier_seconds_ = earlier.attribute<double>(group, "seconds");
    if (settings_.sweeps.value_or(earlier_sweeps_) >= earlier_sweeps_) return;
    throw InputError("{} in {} has made {} sweeps already; --sweeps is the total", group,
                     earlier.path().string(), earlier_sweeps_);
  }

  Report run(const Context& context, ResultFile& file, const std::string& group,
             Pacer& pacer) override {
    const Executor& executor = context.executor;
    Jacobi<T> jacobi(executor, *system_, *plan_, std::exchange(saved_, {}));
    const auto save = [&](ResultFile& to, JacobiResult result) {
      if (!context.summary_only || result.outcome == Outcome::interrupted)
        to.write_field(solution_dataset(group), plan_->grid, jacobi.solution());
      return make_report(group, std::move(result));
    };
    JacobiResult last = context.telemetry.during([&] {
      JacobiProgress progress(executor.world, group, system_->shape(), settings_);
      for (;;) {
        JacobiResult result = jacobi.run([&](Index sweeps, double residual) {
          progress(sweeps, residual);
          return pacer.next();
        });
        if (result.outcome != Outcome::interrupted || pacer.is_stopping()) return result;
        pacer.checkpoint([&](ResultFile& to) { return save(to, std::move(result)); });
      }
    });
    Report report = save(file, std::move(last));
    if (const Material* material = system_->material(); material != nullptr && report.finished) {
      const Inflows inflows = side_inflows(executor, *material, plan_->grid, jacobi.solution());
      material_results_.write<T>(context, file, group, *material, plan_->grid, jacobi.solution(),
                                 nullptr, inflows, report);
    }
    return report;
  }

 private:
  [[nodiscard]] Report make_report(const std::string& group, JacobiResult result) const {
    const GridShape shape = system_->shape();
    const Structure& structure = plan_->structure;
    const Verdict verdict = verdict_of(result, settings_, std::is_same_v<T, float>);
    const Index sweeps = result.history.iterations.back();
    const double seconds = earlier_seconds_ + result.seconds;
    const double rate = gcells_per_second(shape, sweeps, seconds);

    Report report = solver_report(
        *system_,
        {.verdict = verdict,
         .seconds = seconds,
         .relative_residual = result.relative_residual,
         .tolerance = settings_.tolerance.value_or(std::numeric_limits<double>::quiet_NaN()),
         .converged = result.outcome == Outcome::converged,
         .history = std::move(result.history)});
    report.work = own_gcells(plan_->grid, sweeps - earlier_sweeps_);
    report.record.attributes.insert(report.record.attributes.end(),
                                    {{"gcells_per_second", rate},
                                     {"precision", precision_name<T>()},
                                     {"omega", structure.omega},
                                     {"kernel", structure.description()},
                                     {"sweeps_per_pass", Index{plan_->grid.depth}}});
    report.summary = fmt::format(
        "{}: {}, nx {}, ny {}, {}, omega {}, {}\n  {} sweeps in {}: {:.1f} GCell/s\n  {}\n", group,
        system_->name(), shape.nx, shape.ny, precision_name<T>(), structure.omega,
        structure.description(), sweeps, format_duration(seconds), rate, verdict.text);
    return report;
  }

  ProblemOptions problem_;
  MaterialResults material_results_;
  JacobiSettings settings_;
  std::unique_ptr<System> system_;
  std::unique_ptr<JacobiPlan<T>> plan_;
  std::optional<SavedIterate> saved_;
  Index earlier_sweeps_ = 0;
  double earlier_seconds_ = 0;
};

}  // namespace

Command jacobi_command() {
  std::vector<OptionSpec> options = ProblemOptions::specs();
  options.insert(options.end(),
                 {{"sweeps", "N", "Exactly this many; with --tolerance, at most (1000)"},
                  {"tolerance", "T", "Stop when |rhs - A x| / |rhs| is at most this"},
                  {"check-every", "K", "Sweeps between residual checks (100)"},
                  {"omega", "W", "The weight of each update (1; 0.9 on a closed box)"},
                  checkpoint_option(),
                  precision_option()});
  return {
      .name = "jacobi",
      .description = "Run Jacobi sweeps on a five-point system",
      .examples =
          "  mpirun -np 4 halogrid jacobi --problem laplace --nx 16382 --ny 16382 --sweeps 1000\n"
          "  halogrid jacobi --input system.h5 --periodic x --tolerance 1e-6 -o run.h5\n"
          "  halogrid jacobi --input rock.h5 --west dirichlet:1 --east dirichlet:0 "
          "--sides neumann:0 --tolerance 1e-8\n",
      .options = options,
      .make = make_in_precision<JacobiWorkload>};
}

}  // namespace halogrid::app
