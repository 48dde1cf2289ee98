#pragma once

#include <vector>

#include "algebraic/coarse_level.hpp"
#include "algebraic/device_matrix.hpp"
#include "algebraic/jacobi_weights.hpp"

namespace halogrid::algebraic {

/// Algebraic multigrid. The host builds the levels, and the device runs the cycles, in f64.
class Hierarchy {
 public:
  /// Collective. Throws OverBudget unless every rank can build levels from this many of its rows.
  static void require_room(const TaskSpace& space, Index rows);

  /// Collective.
  Hierarchy(const TaskSpace& space, Operator finest, JacobiWeights weights);

  /// A task must call this for every unknown before each cycle.
  [[nodiscard]] Opening opening() const { return opening_of(levels_.front()); }

  /// Collective. Queues a V-cycle, and returns where its solution will be.
  [[nodiscard]] const double* cycle() const { return cycle_from(0); }

  [[nodiscard]] Index level_count() const { return std::ssize(levels_); }

 private:
  struct Level {
    Level(const TaskSpace& space, const Operator& source);

    Block rows;
    DeviceMatrix couplings;
    Arena vectors;
    SystemView system;
    double* x;
    double* spare;
  };

  /// Between the level of the same number and the next.
  struct Transfer {
    DeviceMatrix restriction;
    DeviceMatrix interpolation;
  };

  [[nodiscard]] Opening opening_of(const Level& level) const {
    return {level.system, weights_.first, level.spare};
  }
  [[nodiscard]] const double* cycle_from(std::size_t number) const;

  Runner<Tasks> run_;
  JacobiWeights weights_;
  std::vector<Level> levels_;
  std::vector<Transfer> transfers_;
};

}  // namespace halogrid::algebraic
