#pragma once

#include <span>
#include <vector>

#include "grid/shape.hpp"
#include "report/axis.hpp"

namespace halogrid::report {

/// A field, shrunk to a picture's size as it is read. A pixel stands for a box of cells.
class Raster {
 public:
  struct Pixel {
    /// Of the cells that are no obstacles; not finite if one of them is not.
    double mean = 0;
    double obstacle_share = 0;
  };

  static constexpr Index longest_side = 1000;

  explicit Raster(const GridShape& grid);

  /// Takes each cell once. `active` is 0 for an obstacle, and may be empty.
  void add(const Block& block, std::span<const double> values, std::span<const double> active);

  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index height() const { return height_; }
  /// Row 0 is south.
  [[nodiscard]] Pixel at(Index row, Index column) const;
  /// Of the cells, without obstacles.
  [[nodiscard]] Extent extent() const { return extent_; }

 private:
  struct Sum {
    double weighted = 0;
    Index active = 0;
  };

  [[nodiscard]] Range rows_of(Index row) const;
  [[nodiscard]] Range columns_of(Index column) const;

  GridShape grid_;
  Index width_;
  Index height_;
  /// A power of two that keeps a box's sum from overflowing.
  double weight_;
  std::vector<Sum> sums_;
  Extent extent_;
};

}  // namespace halogrid::report
