#pragma once

#include <memory>

#include "multigrid/level.hpp"
#include "task/runner.hpp"

namespace halogrid {

struct LevelCounts {
  Index grid = 0;
  Index algebraic = 0;
  /// On the first algebraic level.
  Index algebraic_unknowns = 0;
};

/// A V-cycle from one level down.
class Cycle {
 public:
  Cycle() = default;
  virtual ~Cycle() = default;
  Cycle(const Cycle&) = delete;
  Cycle& operator=(const Cycle&) = delete;

  /// Collective. Queues the way from the level's `rhs` to its `result`, on the rank's own cells.
  virtual void apply() = 0;

  [[nodiscard]] virtual LevelCounts levels() const = 0;
};

/// Collective. Coarsens the grid until it has at most `algebraic_cells`, and goes on algebraically
/// from there. The level must outlive the cycle, and its coefficients' halos must be current.
/// Throws OverBudget.
template <class T>
std::unique_ptr<Cycle> make_cycle(const TaskSpace& space, Level<T>& level, Index algebraic_cells);

/// See `Runner::warm_up`.
void warm_up_cycles(const Device& device);

}  // namespace halogrid
