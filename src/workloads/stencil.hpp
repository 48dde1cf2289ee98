#pragma once

#include <functional>
#include <memory>

#include "sweep/sweeper.hpp"
#include "workloads/stencil_rule.hpp"

namespace halogrid {

/// What the stencil will do, settled before anything large is allocated.
struct StencilPlan {
  /// Collective. Throws an AgreedError if the grid is too large.
  StencilPlan(const Executor& executor, const GridShape& shape, Index step_count);

  Index steps;
  std::unique_ptr<SweepKernel<StencilRule::Value>> kernel;
  Subgrid grid;
};

/// Applies `StencilRule` to the inner cells of a grid of ones.
class Stencil {
 public:
  /// Collective. The plan must outlive it.
  Stencil(const Executor& executor, const StencilPlan& plan);

  /// Collective. Returns the slowest rank's seconds.
  double run(const std::function<void(Index steps_done)>& observe);

  [[nodiscard]] const Field<StencilRule::Value>& grid() const { return sweeper_.current(); }

 private:
  Executor executor_;
  const StencilPlan& plan_;
  Sweeper<StencilRule::Value> sweeper_;
};

}  // namespace halogrid
