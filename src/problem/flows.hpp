#pragma once

#include <span>
#include <vector>

#include "grid/executor.hpp"
#include "grid/field.hpp"
#include "problem/material.hpp"

// The flows that a solution u drives through a material. The halo of u must be current to a depth
// of 1 once the main stream's work is done. What it holds beyond the grid's sides does not matter.

namespace halogrid {

/// The total through each side, positive inward.
using Inflows = PerTerm<double>;

/// Collective. The same bits on every rank and for any number of ranks.
template <class T>
Inflows side_inflows(const Executor& executor, const Material& material, const Subgrid& grid,
                     const Field<T>& u);

/// Computes the flows through faces of a rank's own cells, for at most `slab_cells` at a time.
template <class T>
class FaceFlows {
 public:
  /// Any `remainder` is added to u without rounding. It must be 0 beyond the sides that are not
  /// periodic.
  FaceFlows(Device& device, const Material& material, const Field<T>& u,
            const Field<T>* remainder = nullptr);

  /// The flow into each cell through its face on `side`. Valid until the next call.
  std::span<double> into_cells(Term side, const Block& cells);

  /// The flow from `side`, west or south, towards the opposite one. Each cell's face on `side` has
  /// the cell's position, and the opposite side of the grid is one more column or row.
  void through_faces(Term side, const Block& faces, std::span<double> flows);

 private:
  /// Adds how much a field rises across each face. Beyond the `edge` it has the side values.
  void add_rises(const Field<T>& field, Term side, const Block& cells, const Block& edge);

  Device& device_;
  const Material& material_;
  const Field<T>& u_;
  const Field<T>* remainder_;
  Buffer<T> own_;
  Buffer<T> beyond_;
  std::vector<double> side_values_;
  std::vector<double> rises_;
  std::vector<double> flows_;
};

}  // namespace halogrid
