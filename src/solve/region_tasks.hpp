#pragma once

#include <variant>

#include "solve/fine_system.hpp"
#include "solve/regions.hpp"

namespace halogrid {

/// Two numbers for each run: a sum and the sum of the magnitudes, or a factor and an offset.
using RunValues = std::array<double, 2>;

struct SumRuns {
  const CellRun* runs;
  Plane<double> field;
  RunValues* sums;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    const CellRun run = runs[i];
    RunValues sum{};
    for (Index column = run.columns.begin; column < run.columns.end; ++column) {
      sum[0] += field(run.row, column);
      sum[1] += std::abs(field(run.row, column));
    }
    sums[i] = sum;
  }
};

struct RescaleRuns {
  const CellRun* runs;
  Plane<double> field;
  const RunValues* maps;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    const CellRun run = runs[i];
    const RunValues map = maps[i];
    for (Index column = run.columns.begin; column < run.columns.end; ++column)
      field(run.row, column) = map[0] * field(run.row, column) + map[1];
  }
};

/// Makes cells dead.
struct ClearRuns {
  const CellRun* runs;
  Stencil<double> stencil;
  Plane<double> x;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    const CellRun run = runs[i];
    for (Index column = run.columns.begin; column < run.columns.end; ++column) {
      x(run.row, column) = 0;
      stencil.term(run.row, column, 0, 0) = 0;
      for_each_neighbour<false>([&](int dy, int dx) {
        if (stencil.stores(dy, dx)) stencil.term(run.row, column, dy, dx) = 0;
      });
    }
  }
};

struct Pin {
  Index row;
  Index column;
  /// The cell's own, while it is pinned.
  double leak = 0;
};

struct SetPins {
  Pin* pins;
  Stencil<double> stencil;
  bool pinned;

  HALOGRID_HOST_DEVICE void operator()(Index /*row*/, Index i) const {
    Pin& pin = pins[i];
    double& leak = stencil.term(pin.row, pin.column, 0, 0);
    if (pinned) {
      pin.leak = leak;
      for_each_neighbour<false>([&](int dy, int dx) {
        leak += (std::abs(stencil.term(pin.row, pin.column, dy, dx)) +
                 std::abs(stencil.reverse(pin.row, pin.column, dy, dx))) /
                2;
      });
    } else {
      leak = pin.leak;
    }
  }
};

using RegionTasks = std::variant<SumRuns, RescaleRuns, ClearRuns, SetPins>;

}  // namespace halogrid
