#pragma once

#include <array>
#include <string>

#include "runtime/index.hpp"

namespace halogrid {

/// A grid of ny rows and nx columns. Row 0 is south and column 0 is west.
struct GridShape {
  /// These keep a position within 32 bits and a row within 2 GiB, which kernels and copies assume.
  static constexpr Index max_nx = Index{1} << 27;
  static constexpr Index max_ny = Index{1} << 30;
  /// Far beyond any memory, and small enough that no count of bytes overflows.
  static constexpr Index max_cells = Index{1} << 48;

  Index nx = 0;
  Index ny = 0;
  bool periodic_x = false;
  bool periodic_y = false;

  [[nodiscard]] constexpr Index cells() const { return nx * ny; }
};

/// "a grid with nx = 3 and ny = 4"
std::string describe(const GridShape& shape);

/// Throws an InputError if the grid is empty or past a limit.
void check_limits(const GridShape& shape);

/// A rectangle of cells. As an array it is stored row by row, without gaps.
struct Block {
  Range rows;
  Range columns;

  [[nodiscard]] constexpr Index cells() const { return rows.size() * columns.size(); }

  bool operator==(const Block&) const = default;
};

/// The cells of `whole` that lie south, north, west and east of a part of it.
constexpr std::array<Block, 4> rim_between(const Block& whole, const Block& part) {
  const auto before = [](Range all, Range some) { return all.within({all.begin, some.begin}); };
  const auto after = [](Range all, Range some) { return all.within({some.end, all.end}); };
  return {{{before(whole.rows, part.rows), whole.columns},
           {after(whole.rows, part.rows), whole.columns},
           {part.rows, before(whole.columns, part.columns)},
           {part.rows, after(whole.columns, part.columns)}}};
}

/// The most cells that pass through the host at a time on their way from or to a file.
inline constexpr Index slab_cells = Index{1} << 18;

/// Calls `visit` with blocks of at most `slab_cells` that cover `whole`, in storage order.
template <class Visit>
void for_each_slab(const Block& whole, Visit visit) {
  if (whole.cells() == 0) return;
  const Index width = std::min(whole.columns.size(), slab_cells);
  const Index height = slab_cells / width;
  for (Index row = whole.rows.begin; row < whole.rows.end; row += height) {
    for (Index column = whole.columns.begin; column < whole.columns.end; column += width) {
      visit(Block{Range{row, row + height}.within(whole.rows),
                  Range{column, column + width}.within(whole.columns)});
    }
  }
}

}  // namespace halogrid
