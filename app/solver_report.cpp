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

Verdict stopped_verdict(const std::string& state) { return {"stopped", "stopped early: " + state}; }

InputValues saved_field(const SavedResult& earlier, const std::string& path,
                        const GridShape& shape) {
  if (earlier.has(path)) return earlier.field(path, shape);
  throw InputError("cannot go on from {}: it has no {}, as after --summary-only",
                   earlier.path().string(), path);
}

SavedIterate saved_iterate(const SavedResult& earlier, const std::string& group,
                           const GridShape& shape) {
  return {saved_field(earlier, solution_dataset(group).path, shape), earlier.history(group)};
}

Report solver_report(const System& system, SolverRun run) {
  const GridShape shape = system.shape();
  Report report;
  report.record.attributes = {{"status", run.verdict.status},
                              {"seconds", run.seconds},
                              {"iterations", run.history.iterations.back()},
                              {"relative_residual", run.relative_residual},
                              {"tolerance", run.tolerance},
                              {"converged", run.converged},
                              {"problem", system.name()},
                              {"nx", shape.nx},
                              {"ny", shape.ny},
                              {"periodic", periodic_axes(shape)}};
  if (const Material* material = system.material()) {
    report.record.attributes.insert(report.record.attributes.end(),
                                    {{"dx", material->cell_size().dx},
                                     {"dy", material->cell_size().dy},
                                     {"cell_size_units", "units of length"}});
  }
  report.record.details.push_back(
      {"history/iteration", "iterations", std::move(run.history.iterations)});
  report.record.details.push_back(
      {"history/residual_norm", "units of rhs", std::move(run.history.norms)});
  report.finished = run.verdict.status != "stopped";
  if (report.finished && run.verdict.status != "ok") report.failure = run.verdict.text;
  return report;
}

}  // namespace halogrid::app
