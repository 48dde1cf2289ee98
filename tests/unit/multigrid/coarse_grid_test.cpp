#include "multigrid/coarse_grid.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

Subgrid grid_of(const GridShape& shape, int ranks = 1, int rank = 0) {
  return {.shape = shape, .partition = RowPartition::even(shape.ny, ranks), .rank = rank};
}

std::vector<Index> kept_lines(const AxisCoarsening& axis) {
  std::vector<Index> lines;
  for (Index line = 0; line < axis.fine_size; ++line) {
    if (!axis.halved || line == 0 || line % 2 == (axis.seam_in_front ? 1 : 0))
      lines.push_back(line);
  }
  return lines;
}

RC_GTEST_PROP(AxisCoarsening, AgreesWithAListOfTheKeptLines, (bool halved, bool wants_seam)) {
  const Index size = *rc::gen::resize(100, rc::gen::inRange<Index>(2, 40));
  const AxisCoarsening axis{size, halved, wants_seam && halved && size % 2 == 1};
  AxisCoarsening regular = axis;
  regular.regular = true;
  std::vector<Index> lines = kept_lines(axis);
  RC_ASSERT(axis.coarse_size() == std::ssize(lines));
  lines.push_back(size);
  for (Index coarse = 0; coarse < axis.coarse_size(); ++coarse) {
    const Index* line = lines.data() + coarse;
    RC_ASSERT(axis.kept_before(*line) == coarse);
    const AxisCoarsening& asked = axis.regular_lines().contains(coarse) ? regular : axis;
    for (const AxisCoarsening& form : {axis, asked}) {
      RC_ASSERT(form.fine_of(coarse) == *line);
      RC_ASSERT(form.gap_after(coarse) == (line[1] - line[0] == 2));
      RC_ASSERT(form.gap_before(coarse) == axis.gap_after(wrap(coarse - 1, axis.coarse_size())));
    }
  }
}

TEST(Coarsening, OnlyAMuchStrongerAxisIsHalvedAlone) {
  const auto halved = [](AxisStrengths strengths) {
    const Coarsening coarsening = choose_coarsening(grid_of({.nx = 9, .ny = 8}), strengths, {});
    return std::pair(coarsening.x.halved, coarsening.y.halved);
  };
  EXPECT_EQ(halved({.x = 2, .y = 1}), std::pair(true, true));
  EXPECT_EQ(halved({.x = 4, .y = 1}), std::pair(true, false));
  EXPECT_EQ(halved({.x = 1, .y = 4}), std::pair(false, true));
}

TEST(Coarsening, TheSeamOfAPeriodicAxisChangesSides) {
  const Subgrid fine = grid_of({.nx = 17, .ny = 8, .periodic_x = true});
  const Coarsening first = choose_coarsening(fine, {1, 1}, {});
  EXPECT_FALSE(first.x.seam_in_front);
  EXPECT_TRUE(choose_coarsening(coarse_grid(fine, first), {1, 1}, first).x.seam_in_front);
}

RC_GTEST_PROP(Coarsening, EachRankKeepsItsEvenRowsAndCoversTheOthers, ()) {
  const int ranks = *rc::gen::inRange(1, 9);
  const Subgrid fine = grid_of({.nx = 5, .ny = *rc::gen::inRange<Index>(Index{2} * ranks, 60)},
                               ranks, *rc::gen::inRange(0, ranks));
  const Coarsening coarsening = choose_coarsening(fine, {1, 1}, {});
  const Subgrid coarse = coarse_grid(fine, coarsening);
  const Range rows = fine.global_rows();
  RC_ASSERT(coarse.global_rows() == (Range{(rows.begin + 1) / 2, (rows.end + 1) / 2}));
  RC_ASSERT(covering_cells(coarse, coarsening).rows.begin == -(rows.begin % 2));
}

TEST(Gathering, SmallSharesMoveToFewerRanks) {
  EXPECT_FALSE(gather_small_shares(grid_of({.nx = 100, .ny = 160}, 16), 1000));
  EXPECT_FALSE(gather_small_shares(grid_of({.nx = 3, .ny = 3}), 1000));
  const RowPartition none({0});
  const RowPartition fewer =
      gather_small_shares(grid_of({.nx = 100, .ny = 159}, 16), 1000).value_or(none);
  EXPECT_EQ(fewer.holders(), 3);
  EXPECT_EQ(fewer.ranks(), 16);
  EXPECT_EQ(fewer.total(), 159);
}

TEST(Gathering, NoRankIsLeftWithASingleRow) {
  EXPECT_FALSE(gather_single_rows(grid_of({.nx = 9, .ny = 8}, 4)));
  EXPECT_EQ(
      gather_single_rows(grid_of({.nx = 9, .ny = 7}, 4)).value_or(RowPartition({0})).holders(), 3);
}

}  // namespace
}  // namespace halogrid
