#pragma once

#include "problem/system.hpp"

// A side of the grid or of a cell goes by the name of the neighbour term that points through it.
// The faces of a side of the grid are counted from south or west.

namespace halogrid {

constexpr bool is_west_or_east(Term side) { return side == Term::west || side == Term::east; }
constexpr bool is_west_or_south(Term side) { return side == Term::west || side == Term::south; }

constexpr bool is_periodic(const GridShape& shape, Term side) {
  return is_west_or_east(side) ? shape.periodic_x : shape.periodic_y;
}

constexpr Range all_faces(const GridShape& shape, Term side) {
  return {0, is_west_or_east(side) ? shape.ny : shape.nx};
}

/// The faces of a side that the block's rows, or its columns, lead to.
constexpr Range faces_beside(const Block& block, Term side) {
  return is_west_or_east(side) ? block.rows : block.columns;
}

/// Those of the block's cells that lie on a side of the grid.
constexpr Block cells_on_side(const GridShape& shape, Term side, const Block& block) {
  const Index last = (is_west_or_east(side) ? shape.nx : shape.ny) - 1;
  const Range line = is_west_or_south(side) ? Range{0, 1} : Range{last, last + 1};
  return is_west_or_east(side) ? Block{block.rows, block.columns.within(line)}
                               : Block{block.rows.within(line), block.columns};
}

/// The block moved by some cells towards a side.
constexpr Block moved_towards(Term side, const Block& block, Index cells = 1) {
  const Index shift = is_west_or_south(side) ? -cells : cells;
  return is_west_or_east(side) ? Block{block.rows, block.columns.shifted(shift)}
                               : Block{block.rows.shifted(shift), block.columns};
}

}  // namespace halogrid
