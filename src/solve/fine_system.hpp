#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "grid/field.hpp"
#include "multigrid/stencil.hpp"
#include "problem/system.hpp"
#include "task/task.hpp"

namespace halogrid {

/// The faces with fixed values on a rank's part of one side of a material.
struct FixedFaces {
  /// By local row or by column; null if the rank has no such side.
  const double* conductances = nullptr;
  const double* values = nullptr;
};

/// A rank's share of the system that `solve` works on, as kernels see it.
struct FineSystem {
  Stencil<double> stencil;
  Plane<double> rhs;
  Plane<double> x;
  /// Times `unit`.
  Plane<double> residual;
  /// A power of two that brings residuals near 1, so that their squares stay in range.
  double unit = 1;

  GridShape shape;
  Range rows;
  /// A material leaks only through its fixed faces, whose values are no part of its rhs.
  bool is_material = false;
  /// In the order of `neighbour_terms`.
  std::array<FixedFaces, 4> sides{};
  /// A promise that no cell on the rim of the rank's rows will be asked about.
  bool inside = false;

  /// Whether a neighbour lies in the grid. It may be the cell itself.
  [[nodiscard]] HALOGRID_HOST_DEVICE bool has_neighbour(Index row, Index column, int dy,
                                                        int dx) const {
    if (inside) return true;
    return (shape.periodic_y || Range{0, shape.ny}.contains(rows.begin + row + dy)) &&
           (shape.periodic_x || Range{0, shape.nx}.contains(column + dx));
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE bool is_own_neighbour(int dy) const {
    return !inside && (dy == 0 ? shape.nx : shape.ny) == 1;
  }

  /// Calls `visit(conductance, value)` for each of a cell's fixed faces.
  template <class Visit>
  HALOGRID_HOST_DEVICE void for_each_fixed_face(Index row, Index column, const Visit& visit) const {
    if (inside) return;
    const auto on = [&](const FixedFaces& side, bool touches, Index face) {
      if (touches && side.conductances != nullptr)
        visit(side.conductances[face], side.values[face]);
    };
    on(sides[0], column == 0, row);
    on(sides[1], column == shape.nx - 1, row);
    on(sides[2], row == 0, column);
    on(sides[3], row == rows.size() - 1, column);
  }
};

/// The base of a task over the system's cells.
struct OnFineCells {
  FineSystem system;
};

/// Only the rim has sides to mind.
template <CellTask Task>
  requires std::derived_from<Task, OnFineCells>
void for_each_case(const Task& task, const Block& cells, const auto& run) {
  const Block inside{cells.rows.within({1, task.system.rows.size() - 1}),
                     cells.columns.within({1, task.system.shape.nx - 1})};
  for (const Block& part : rim_between(cells, inside)) run(task, part);

  const auto run_inside = [&](bool is_material) {
    Task known = task;
    known.system.inside = true;
    known.system.is_material = is_material;
    run(known, inside);
  };
  if (task.system.is_material) {
    run_inside(true);
  } else {
    run_inside(false);
  }
}

/// The sizes of a residual, times `FineSystem::unit`, and the range of x.
struct ResidualTally {
  double squares = 0;
  double magnitudes = 0;
  double sum = 0;
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -std::numeric_limits<double>::infinity();

  /// Of one cell.
  HALOGRID_HOST_DEVICE static ResidualTally of(double residual, double x, bool live) {
    const ResidualTally none;
    return {residual * residual, std::abs(residual), residual, live ? x : none.lowest,
            live ? x : none.highest};
  }

  HALOGRID_HOST_DEVICE void merge(const ResidualTally& other) {
    squares += other.squares;
    magnitudes += other.magnitudes;
    sum += other.sum;
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
  }
};

}  // namespace halogrid
