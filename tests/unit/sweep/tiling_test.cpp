#include "sweep/tiling.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

template <class T>
T between(T least, T most) {
  return *rc::gen::resize(100, rc::gen::inRange<T>(least, most + 1));
}

RC_GTEST_PROP(Tiling, CoversEachCellOfTheBandsOnce, ()) {
  PassGeometry geometry;
  geometry.width = between<Index>(1, 300);
  geometry.moving_columns = Range{0, geometry.width}.grown(between<Index>(0, 1) * 1000);
  const auto rows = between<Index>(1, 60);
  const auto bands = between<Index>(1, 2);
  geometry.bands = {Range{0, rows}, Range{rows, bands * rows}};
  const TileCosts costs{.strip_width = between<Index>(10, 50),
                        .overlap = between<Index>(1, 20),
                        .start_rows = between<Index>(0, 50),
                        .rim_row = 1.8};
  const Tiling tiling = plan_tiling(geometry, costs, between(1, 300));

  std::vector<int> visits(static_cast<std::size_t>(bands * rows * geometry.width));
  for (int number = 0; number < tiling.count(); ++number) {
    const Tile tile = tiling.tile(geometry, number);
    RC_ASSERT(!tile.rows.empty() && !tile.columns.empty() &&
              tile.columns.size() <= costs.strip_width);
    for (Index row = tile.rows.begin; row < tile.rows.end; ++row) {
      for (Index column = tile.columns.begin; column < tile.columns.end; ++column) {
        ++visits.at(static_cast<std::size_t>(row * geometry.width + column));
      }
    }
  }
  RC_ASSERT(visits == std::vector(visits.size(), 1));
}

}  // namespace
}  // namespace halogrid
