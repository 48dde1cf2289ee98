#include "solver_common.hpp"

#include "problem_options.hpp"

namespace halogrid::app {

Preparation solver_preparation(const Context& context, const System& system, Index value_bytes,
                               std::uint64_t problem_hash, std::vector<Attribute> options) {
  const Index bytes = system.shape().cells() * value_bytes;
  return {.options = std::move(options),
          .saved_bytes = context.summary_only ? 0 : bytes,
          .inputs = system.files(),
          .state_bytes = bytes,
          .problem_hash = problem_hash};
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
