#include "solver_report.hpp"

#include "problem_options.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {

double parse_tolerance(const std::string& text) {
  const double tolerance = parse_real(text);
  if (tolerance > 0) return tolerance;
  throw InputError("{} is not above 0", text);
}

DatasetUnits solution_dataset(const std::string& group) {
  return {group + "/solution", "units of rhs / units of center"};
}

Report solver_report(const System& system, SolverRun run) {
  const GridShape shape = system.shape();
  Report report;
  report.record.attributes = {{"status", run.verdict.status},
                              {"seconds", run.seconds},
                              {"iterations", run.history_iterations.back()},
                              {"relative_residual", run.relative_residual},
                              {"tolerance", run.tolerance},
                              {"converged", run.converged},
                              {"problem", system.name()},
                              {"nx", shape.nx},
                              {"ny", shape.ny},
                              {"periodic", periodic_axes(shape)}};
  report.record.details.push_back(
      {"history/iteration", "iterations", std::move(run.history_iterations)});
  report.record.details.push_back(
      {"history/residual_norm", "units of rhs", std::move(run.history_norms)});
  if (run.verdict.status != "ok") report.failure = run.verdict.text;
  return report;
}

}  // namespace halogrid::app
