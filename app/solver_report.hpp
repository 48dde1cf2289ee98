#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "problem/system.hpp"

// What `jacobi` and `solve` have in common.

namespace halogrid::app {

double parse_tolerance(const std::string& text);

DatasetUnits solution_dataset(const std::string& group);

struct Verdict {
  std::string status;
  std::string text;
};

struct SolverRun {
  Verdict verdict;
  double seconds;
  double relative_residual;
  double tolerance;
  bool converged;
  /// They end with the saved solution's.
  std::vector<Index> history_iterations;
  std::vector<double> history_norms;
};

/// With no summary yet.
Report solver_report(const System& system, SolverRun run);

}  // namespace halogrid::app
