#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "multigrid/cycle.hpp"
#include "problem/saved_iterate.hpp"
#include "runtime/next.hpp"
#include "solve/loaded_system.hpp"
#include "solve/sealed_regions.hpp"

namespace halogrid {

struct SolveSettings {
  /// Without one: 1e-8, or the level that rounding allows if that is higher.
  std::optional<double> tolerance;
  Index max_iterations = 1000;
  /// See `Solver::remainder`.
  bool keeps_remainder = false;
};

enum class SolveOutcome : std::uint8_t {
  converged,
  out_of_iterations,
  /// The tolerance is below what f64 can hold.
  beyond_precision,
  /// The strongest cycle makes too little progress.
  stalled,
  /// The same, where a stronger cycle would need more memory.
  stalled_for_memory,
  /// Even the first cycle needs more.
  out_of_memory,
  indefinite,
  /// A sealed region's sources do not add up to 0.
  unbalanced,
  /// The observer has asked for a stop, or is looking at a solve that is still under way.
  interrupted,
};

struct SolveResult {
  SolveOutcome outcome = SolveOutcome::interrupted;
  /// From x as it is stored.
  double relative_residual = 0;
  double tolerance = 0;
  /// The residual's norm at the start and after each iteration.
  std::vector<double> history;
  /// The slowest rank's. They cover all that follows the loading of the system.
  double setup_seconds = 0;
  double solve_seconds = 0;

  bool symmetric = false;
  /// See `FluxSystem::has_rounded_rows`.
  bool has_rounded_rows = false;
  /// Of the last cycle, if any was needed.
  bool single_precision = false;
  LevelCounts levels;
  /// A material's.
  PerTerm<double> inflows;
  /// If it is `unbalanced`.
  std::optional<RegionSum> imbalance;

  [[nodiscard]] Index iterations() const { return std::ssize(history) - 1; }
};

/// Sees the state after each iteration, with its own rank's times and the recurrence's residual.
/// It may read the solution, and its time does not count. All ranks' must give the same answer.
using SolveObserver = std::function<Next(const SolveResult& so_far)>;

/// What is settled before anything large is allocated.
struct SolvePlan {
  /// Collective. Reads the system once. Throws an AgreedError if it is unfit or too large.
  SolvePlan(const Executor& executor, const System& system, const SolveSettings& wanted);

  SolveSettings settings;
  Subgrid grid;
  Survey survey;
  Scales scales;
};

/// Solves a distributed five-point system by multigrid inside a Krylov method.
class Solver {
 public:
  /// Collective. Loads the system onto the device. The plan must outlive the solver.
  Solver(const Executor& executor, const System& system, const SolvePlan& plan,
         std::optional<SavedIterate> saved = {});

  /// Collective. Call it once.
  SolveResult run(const SolveObserver& observe);

  /// With a current halo, after `run`.
  [[nodiscard]] const Field<double>& solution() const { return loaded_.x.field; }

  /// What rounding took from the solution, with a current halo. Flows need it where they come from
  /// differences far below the level of x. Null unless the settings ask for it.
  [[nodiscard]] const Field<double>* remainder() const {
    return loaded_.remainder ? &*loaded_.remainder : nullptr;
  }

 private:
  const SolvePlan& plan_;
  TaskSpace space_;
  LoadedSystem loaded_;
  std::vector<double> earlier_norms_;
};

}  // namespace halogrid
