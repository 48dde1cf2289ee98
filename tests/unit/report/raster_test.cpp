#include "report/raster.hpp"

#include <limits>
#include <map>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "grid/block_arrays.hpp"

namespace halogrid::report {
namespace {

double value_at(Index row, Index column) {
  return static_cast<double>((row * 7 + column * 3) % 11);
}
bool is_active(Index row, Index column) { return (row + column) % 3 != 0; }

void add(Raster& raster, const Block& block) {
  std::vector<double> values;
  std::vector<double> active;
  for_each_cell(block, [&](Index row, Index column) {
    values.push_back(is_active(row, column) ? value_at(row, column) : -99);
    active.push_back(is_active(row, column) ? 1 : 0);
  });
  raster.add(block, values, active);
}

RC_GTEST_PROP(Raster, APixelIsTheMeanOfItsActiveCellsHoweverTheyArrive, (bool is_tall)) {
  const auto below = [](Index end) {
    return *rc::gen::resize(100, rc::gen::inRange<Index>(1, end));
  };
  GridShape shape{.nx = 1 + below(2600), .ny = 2};
  if (is_tall) std::swap(shape.nx, shape.ny);
  const Index row_cut = below(shape.ny);
  const Index column_cut = below(shape.nx);
  Raster raster(shape);
  for (const Range rows : {Range{0, row_cut}, Range{row_cut, shape.ny}}) {
    add(raster, {rows, {0, column_cut}});
    add(raster, {rows, {column_cut, shape.nx}});
  }

  struct Box {
    double sum = 0;
    double active = 0;
    double cells = 0;
  };
  std::map<std::pair<Index, Index>, Box> boxes;
  for_each_cell(all_cells(shape), [&](Index row, Index column) {
    Box& box = boxes[{row * raster.height() / shape.ny, column * raster.width() / shape.nx}];
    ++box.cells;
    if (!is_active(row, column)) return;
    ++box.active;
    box.sum += value_at(row, column);
  });
  RC_ASSERT(std::ssize(boxes) == raster.width() * raster.height());
  RC_ASSERT(raster.extent().least >= 0.0);
  for (const auto& [place, box] : boxes) {
    const Raster::Pixel pixel = raster.at(place.first, place.second);
    RC_ASSERT(pixel.obstacle_share == 1 - box.active / box.cells);
    if (box.active > 0) RC_ASSERT(pixel.mean == box.sum / box.active);
  }
}

TEST(Raster, TheLargestValuesDoNotOverflow) {
  constexpr double largest = std::numeric_limits<double>::max();
  const GridShape shape{.nx = 4000, .ny = 1};
  Raster raster(shape);
  raster.add(all_cells(shape), std::vector(4000, largest), {});
  EXPECT_EQ(raster.at(0, 999).mean, largest);
}

}  // namespace
}  // namespace halogrid::report
