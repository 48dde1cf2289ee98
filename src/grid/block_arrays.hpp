#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "grid/shape.hpp"

// For arrays on the host that hold a value for each cell of a block.

namespace halogrid {

constexpr Block all_cells(const GridShape& shape) { return {{0, shape.ny}, {0, shape.nx}}; }

constexpr Block overlap(const Block& one, const Block& other) {
  return {one.rows.within(other.rows), one.columns.within(other.columns)};
}

constexpr std::size_t position_in(const Block& block, Index row, Index column) {
  return static_cast<std::size_t>((row - block.rows.begin) * block.columns.size() + column -
                                  block.columns.begin);
}

/// Whether the block has no gaps in an array of this width.
constexpr bool is_one_run(const Block& block, Index width) {
  return block.rows.size() == 1 || block.columns.size() == width;
}

/// Makes `storage` an array for the block.
template <class T>
std::span<T> sized_for(const Block& block, std::vector<T>& storage) {
  storage.resize(static_cast<std::size_t>(block.cells()));
  return storage;
}

/// Calls `visit(row, column)` in storage order.
template <class Visit>
void for_each_cell(const Block& block, Visit visit) {
  for (Index row = block.rows.begin; row < block.rows.end; ++row) {
    for (Index column = block.columns.begin; column < block.columns.end; ++column)
      visit(row, column);
  }
}

/// Copies the array of `part` to its place in that of `whole`.
inline void place_part(const Block& part, std::span<const double> from, const Block& whole,
                       std::span<double> to) {
  for (Index row = part.rows.begin; row < part.rows.end; ++row) {
    std::copy_n(from.data() + position_in(part, row, part.columns.begin), part.columns.size(),
                to.data() + position_in(whole, row, part.columns.begin));
  }
}

/// Like `for_each_slab`, but goes north through panels of this width, one after another.
template <class Visit>
void for_each_slab_in_panels(const Block& whole, Index width, Visit visit) {
  for (Index west = whole.columns.begin; west < whole.columns.end; west += width) {
    for_each_slab({whole.rows, whole.columns.within({west, west + width})}, visit);
  }
}

}  // namespace halogrid
