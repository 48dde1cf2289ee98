#pragma once

#include <vector>

#include "grid/block_arrays.hpp"
#include "problem/material_input.hpp"
#include "problem/sides.hpp"

namespace halogrid {

/// The conductances of the faces of a material's cells, for one block at a time.
class Conductances {
 public:
  /// The input must outlive it.
  explicit Conductances(const MaterialInput& input) : input_(input) {}

  /// Reads the block and the cells around it, unless it is the last one again. Throws an InputError
  /// that names the cell if a conductivity is unfit.
  void move_to(const Block& block);

  [[nodiscard]] double of_face(Term side, Index row, Index column) const {
    const Direction& across = is_west_or_east(side) ? x_ : y_;
    return across.conductance[face_position(side, row, column)];
  }

  /// 0 if the cell has no open face.
  [[nodiscard]] double of_all_faces(Index row, Index column) const {
    return (of_face(Term::west, row, column) + of_face(Term::east, row, column)) +
           (of_face(Term::south, row, column) + of_face(Term::north, row, column));
  }

  [[nodiscard]] bool is_obstacle(Index row, Index column) const {
    const std::size_t at = position_in(padded_, row, column);
    return x_.conductivity[at] == 0 && y_.conductivity[at] == 0;
  }

 private:
  /// Arrays for the padded block.
  struct Direction {
    /// 0 where a cell is not active, and beyond a side that is not periodic.
    std::vector<double> conductivity;
    /// Of each cell's west face, or its south face.
    std::vector<double> conductance;
  };

  [[nodiscard]] std::size_t face_position(Term side, Index row, Index column) const {
    return position_in(padded_, row + (side == Term::north ? 1 : 0),
                       column + (side == Term::east ? 1 : 0));
  }

  /// Reads the conductivities of `cells`, and keeps them as those of `place`.
  void load(const Block& cells, const Block& place);
  void read_conductivity(const InputValues& conductivity, const Block& cells);
  void check_conductivity(const InputValues& conductivity, const Block& cells, Term side) const;
  void connect_cells(Term side, Direction& across) const;
  void open_fixed_faces(Term side, const Block& block);

  const MaterialInput& input_;
  Block padded_;
  Direction x_;
  Direction y_;
  /// For the cells that are being loaded.
  std::vector<double> active_;
  std::vector<double> values_;
};

}  // namespace halogrid
