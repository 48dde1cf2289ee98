#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "solve/region_tasks.hpp"
#include "task/runner.hpp"

namespace halogrid {

/// A sealed region, and what a field adds up to over it.
struct RegionSum {
  Region region;
  double sum = 0;
  double magnitudes = 0;
};

/// Deals with the regions in which the system is singular. A leak in one cell of each makes it
/// regular, and if the sources balance nothing flows through that leak. So neither multigrid nor
/// the Krylov methods meet a singular system. All functions but `pin` are collective.
class SealedRegions {
 public:
  /// Clears the leaks that rounding has left where the level is free.
  SealedRegions(const TaskSpace& space, const FineSystem& system, SingularRegions found);

  /// Adds the leaks, or takes them away again.
  void pin(bool pinned) const;

  /// Gives x the mean 0 wherever its level is free.
  void center_solution() const { remove_means(system_.x, &Region::has_free_level); }

  /// Removes the part of the residual that no solution can change.
  void project_residual() const { remove_means(system_.residual, &Region::conserves); }

  /// The first region, row by row, whose sum over `field` passes a test.
  [[nodiscard]] std::optional<RegionSum> find(
      Plane<double> field, const std::function<bool(const RegionSum&)>& test) const;

 private:
  [[nodiscard]] std::vector<RunValues> sums(Plane<double> field) const;
  void rescale(Plane<double> field, const std::function<RunValues(std::size_t region)>& map) const;
  void remove_means(Plane<double> field, bool (Region::*applies)() const) const;

  Executor executor_;
  Runner<RegionTasks> run_;
  FineSystem system_;
  SingularRegions found_;
  std::vector<Pin> pins_;
  Arena arena_;
  const CellRun* device_runs_;
  Pin* device_pins_;
  Buffer<RunValues> run_values_;
};

}  // namespace halogrid
