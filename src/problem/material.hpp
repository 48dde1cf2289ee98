#pragma once

#include "problem/system.hpp"

namespace halogrid {

struct CellSize {
  double dx = 1;
  double dy = 1;
};

/// The finite-volume system of -div(k grad u) = f. Each row is one cell's balance of flow:
///     the sum over its four faces of conductance (u - u beyond the face) = source.
/// A neighbour term is minus the face's conductance, also on the sides of the grid, where it is 0
/// unless the face has a fixed value. A cell with no open face has the row u = 0.
class Material : public System {
 public:
  [[nodiscard]] const Material* material() const final { return this; }

  /// What is added to each cell: rhs without the part that comes from the sides' fixed values.
  virtual void read_source(const Block& block, std::span<double> values) const = 0;

  /// The fixed values on some faces of a side, counted from south or west; 0 where there is none.
  virtual void read_side_values(Term side, Range faces, std::span<double> values) const = 0;

  /// The flow into the grid through a side whose inflow is given, else 0.
  [[nodiscard]] virtual double given_inflow(Term side) const = 0;

  /// Adds each face's part of that flow to its cell, for those of the block's cells on the side.
  virtual void add_given_inflow(Term side, const Block& block, std::span<double> values) const = 0;

  /// False for an obstacle.
  virtual void read_active(const Block& block, std::span<bool> active) const = 0;

  [[nodiscard]] virtual CellSize cell_size() const = 0;
};

}  // namespace halogrid
