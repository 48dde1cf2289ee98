#pragma once

#include <optional>

#include "solve/goal.hpp"
#include "solve/loaded_system.hpp"
#include "solve/sealed_regions.hpp"
#include "solve/system_tasks.hpp"

namespace halogrid {

/// A loaded system, turned into flux form and made regular. What it reports is in the units of the
/// input. All functions but the accessors are collective.
class FluxSystem {
 public:
  /// `loaded` must outlive it.
  FluxSystem(const TaskSpace& space, const Subgrid& grid, LoadedSystem& loaded,
             const Scales& scales);

  [[nodiscard]] const Subgrid& grid() const { return grid_; }
  [[nodiscard]] const LoadedSystem& fields() const { return loaded_; }
  [[nodiscard]] const FineSystem& view() const { return loaded_.view; }
  [[nodiscard]] double rhs_norm() const { return rhs_norm_; }
  [[nodiscard]] double weakest_coupling() const;
  /// The greatest ratio of two couplings along one axis, or of a leak and a coupling.
  [[nodiscard]] double contrast() const;
  [[nodiscard]] bool has_walls() const { return character_.has(Character::closed_face); }
  /// Whether rows add up to less than 0, but by no more than rounding to f32 would explain.
  [[nodiscard]] bool has_rounded_rows() const {
    return character_.has(Character::gains_a_little) && !character_.has(Character::gains_much);
  }
  /// What a norm is in the units of the `residual` field.
  [[nodiscard]] double stored(double norm) const { return norm * scales_.rows * scales_.unit; }

  /// Fills the `residual` field from x, whose halo is then current.
  Reading measure();

  /// Removes from the `residual` field what no x can change. Call it before iterating.
  void project_residual() const;

  /// After x has grown by `factor` times `direction`, and the residual has been updated to match.
  /// The inflows follow that change, and so keep digits that x cannot hold. The halo of `direction`
  /// must be current.
  template <class T>
  Reading after_step(const ResidualTally& tally, Plane<T> direction, double factor) {
    if (view().is_material) add_inflows(SumSideFlows<T>{view(), direction, true}, factor);
    return reading_of(tally);
  }

  /// A sealed region whose sources do not add up to 0.
  [[nodiscard]] std::optional<RegionSum> unbalanced_sources() const;

  /// A sealed region that keeps much of the last measured residual, since no x can remove it.
  [[nodiscard]] std::optional<RegionSum> trapped_residual(const Reading& last) const;

 private:
  void find_regions(const TaskSpace& space);
  [[nodiscard]] Reading reading_of(const ResidualTally& tally) const;

  template <class T>
  void add_inflows(const SumSideFlows<T>& task, double factor) {
    const Index faces = grid_.height() == 0 ? 0 : std::max(grid_.height(), grid_.shape.nx);
    const SideFlows flows = run_.tally(task, list_of(faces));
    for (std::size_t i = 0; i < neighbour_terms.size(); ++i)
      inflows_[neighbour_terms[i]] += factor * flows.inward[i].value() / scales_.rows;
  }

  Runner<SystemTasks> run_;
  Subgrid grid_;
  LoadedSystem& loaded_;
  Scales scales_;
  double rhs_norm_ = 0;
  Character character_;
  bool is_divided_ = false;
  /// Unless there are none on any rank.
  std::optional<SealedRegions> sealed_;
  PerTerm<double> inflows_;
};

}  // namespace halogrid
