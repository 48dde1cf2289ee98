#pragma once

#include <functional>
#include <memory>

#include "problem/input.hpp"
#include "runtime/next.hpp"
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

/// A grid after some steps.
struct StencilStart {
  InputValues cells{.name = "ones", .scalar = 1};
  Index steps = 0;
};

/// Applies `StencilRule` to the inner cells of a grid.
class IntegerStencil {
 public:
  /// Collective. The plan must outlive it.
  IntegerStencil(const Executor& executor, const StencilPlan& plan, const StencilStart& start);

  /// Collective. Returns the slowest rank's seconds. All ranks' observers must give the same
  /// answer. If they interrupt it, another call goes on from there.
  double run(const std::function<Next(Index steps_done)>& observe);

  [[nodiscard]] Index steps_done() const { return done_; }

  [[nodiscard]] const Field<StencilRule::Value>& grid() const { return sweeper_.current(); }

 private:
  Executor executor_;
  const StencilPlan& plan_;
  Sweeper<StencilRule::Value> sweeper_;
  Index done_;
};

}  // namespace halogrid
