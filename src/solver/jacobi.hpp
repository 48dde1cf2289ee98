#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runtime/next.hpp"
#include "solver/check_log.hpp"
#include "solver/device_system.hpp"
#include "solver/jacobi_kernels.hpp"
#include "sweep/sweeper.hpp"

namespace halogrid {

/// At least one of `sweeps` and `tolerance` must be given.
struct JacobiSettings {
  /// Exactly this many, or with a tolerance, at most.
  std::optional<Index> sweeps;
  std::optional<double> tolerance;
  Index check_every = CheckSchedule::default_every;
  /// Without one: 1, or 0.9 on a closed box, where 1 can oscillate for ever.
  std::optional<double> omega;
};

struct JacobiResult {
  Outcome outcome = Outcome::swept;
  double relative_residual = 0;
  /// The slowest rank's, over all calls of `run`.
  double seconds = 0;
  History history;
};

/// Hears of the sweeps done, and of the relative residual at the last check. All ranks' observers
/// must give the same answer.
using JacobiObserver = std::function<Next(Index iterations, double relative_residual)>;

/// What Jacobi will do with a system, settled before anything large is allocated.
template <class T>
struct JacobiPlan {
  /// Collective. Reads the system once. Throws an AgreedError if it is unfit or too large.
  JacobiPlan(const Executor& executor, const System& system, const JacobiSettings& wanted);

  JacobiSettings settings;
  /// See `Survey::hash`.
  std::uint64_t hash = 0;
  Structure structure;
  std::unique_ptr<JacobiKernels<T>> kernels;
  Subgrid grid;
};

/// Weighted Jacobi on a distributed five-point system. The solution has the same bits for any
/// number of ranks, transport and device.
template <class T>
class Jacobi {
 public:
  /// Collective. Loads the system onto the device. The plan must outlive the solver.
  Jacobi(const Executor& executor, const System& system, const JacobiPlan<T>& plan,
         std::optional<SavedIterate> saved = {});

  /// Collective. If it is interrupted, another call goes on from there.
  JacobiResult run(const JacobiObserver& observe);

  [[nodiscard]] const Field<T>& solution() const { return sweeper_.current(); }

 private:
  /// Marks the device after this iterate and its check, if due, and returns the sweeps queued
  /// beyond the mark. They keep the device busy while the host decides, and can be taken back.
  int mark_and_run_ahead(bool check, bool last);
  /// Sets the boundary values, and must come before the start is loaded.
  double measure_rhs();
  void queue_check();
  [[nodiscard]] double collect_residual_norm() const;

  Executor executor_;
  const JacobiPlan<T>& plan_;
  DeviceSystem<T> system_;
  Sweeper<T> sweeper_;
  SquareSum residual_sum_;
  CheckSchedule schedule_;
  Index iteration_;
  Index next_check_ = iteration_;
  CheckLog log_;
  double seconds_ = 0;
};

}  // namespace halogrid
