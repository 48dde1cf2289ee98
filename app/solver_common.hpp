#pragma once

#include <string>
#include <vector>

#include "command.hpp"
#include "problem/system.hpp"

// What `jacobi` and `solve` have in common, and `stencil` in part.

namespace halogrid::app {

Preparation solver_preparation(const Context& context, const System& system, Index value_bytes,
                               std::uint64_t problem_hash, std::vector<Attribute> options);

DatasetUnits solution_dataset(const std::string& group);

struct SolverRun {
  Verdict verdict;
  double seconds;
  double relative_residual;
  double tolerance;
  bool converged;
  /// It ends with the saved solution's.
  History history;
};

/// The verdict on a run that is not over, whose residual `state` describes.
Verdict stopped_verdict(const std::string& state);

/// Throws an InputError if the group has no such field, or it is damaged.
InputValues saved_field(const SavedResult& earlier, const std::string& path,
                        const GridShape& shape);
SavedIterate saved_iterate(const SavedResult& earlier, const std::string& group,
                           const GridShape& shape);

/// With no summary yet.
Report solver_report(const System& system, SolverRun run);

}  // namespace halogrid::app
