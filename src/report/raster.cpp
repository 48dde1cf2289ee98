#include "report/raster.hpp"

#include <bit>

#include "grid/block_arrays.hpp"

namespace halogrid::report {
namespace {

/// Cell i belongs to the pixel i pixels / cells, rounded down.
Range cells_of(Index pixel, Index pixels, Index cells) {
  return {ceil_div(pixel * cells, pixels), ceil_div((pixel + 1) * cells, pixels)};
}

}  // namespace

Raster::Raster(const GridShape& grid)
    : grid_(grid),
      width_(std::min(grid.nx, longest_side)),
      height_(std::min(grid.ny, longest_side)),
      weight_(1 / static_cast<double>(std::bit_ceil(
                      static_cast<std::size_t>(rows_of(0).size() * columns_of(0).size())))),
      sums_(static_cast<std::size_t>(width_ * height_)) {}

Range Raster::rows_of(Index row) const { return cells_of(row, height_, grid_.ny); }
Range Raster::columns_of(Index column) const { return cells_of(column, width_, grid_.nx); }

void Raster::add(const Block& block, std::span<const double> values,
                 std::span<const double> active) {
  Extent extent = extent_;
  for (Index column = block.columns.begin * width_ / grid_.nx; column < width_; ++column) {
    const Range cells = columns_of(column).within(block.columns);
    if (cells.empty()) break;
    for (Index row = block.rows.begin; row < block.rows.end; ++row) {
      Sum& whole = sums_[static_cast<std::size_t>(row * height_ / grid_.ny * width_ + column)];
      Sum sum = whole;
      const std::size_t end = position_in(block, row, cells.end);
      for (std::size_t i = position_in(block, row, cells.begin); i < end; ++i) {
        if (!active.empty() && active[i] == 0) continue;
        sum.weighted += weight_ * values[i];
        ++sum.active;
        extent.include(values[i]);
      }
      whole = sum;
    }
  }
  extent_ = extent;
}

Raster::Pixel Raster::at(Index row, Index column) const {
  const Sum& sum = sums_[static_cast<std::size_t>(row * width_ + column)];
  const auto active = static_cast<double>(sum.active);
  const auto cells = static_cast<double>(rows_of(row).size() * columns_of(column).size());
  return {sum.active > 0 ? sum.weighted / active / weight_ : 0, 1 - active / cells};
}

}  // namespace halogrid::report
