#include "grid/halo_plan.hpp"

#include <map>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

/// Rank 0 of a grid with any partition, empty ranks included.
Subgrid arbitrary_subgrid() {
  std::vector<Index> bounds{0};
  for (int ranks = *rc::gen::inRange(1, 7); ranks > 0; --ranks) {
    bounds.push_back(bounds.back() + *rc::gen::inRange<Index>(0, 6));
  }
  RC_PRE(bounds.back() > 0);
  return {.shape = {.nx = 1, .ny = bounds.back(), .periodic_y = *rc::gen::arbitrary<bool>()},
          .partition = RowPartition(bounds),
          .depth = *rc::gen::inRange(1, 25)};
}

std::vector<RowTransfer> between(Subgrid grid, int planner, int from, int to) {
  grid.rank = planner;
  std::vector<RowTransfer> transfers = plan_halo(grid);
  std::erase_if(transfers,
                [&](const RowTransfer& t) { return t.from_rank != from || t.to_rank != to; });
  return transfers;
}

RC_GTEST_PROP(HaloPlan, BothEndsListTheSameTransfers, ()) {
  const Subgrid grid = arbitrary_subgrid();
  for (int from = 0; from < grid.partition.ranks(); ++from) {
    for (int to = 0; to < grid.partition.ranks(); ++to) {
      RC_ASSERT(between(grid, from, from, to) == between(grid, to, from, to));
    }
  }
}

RC_GTEST_PROP(HaloPlan, EveryHaloRowGetsItsOwnRowOnce, ()) {
  Subgrid grid = arbitrary_subgrid();
  grid.rank = *rc::gen::inRange(0, grid.partition.ranks());
  const Index ny = grid.shape.ny;

  std::multimap<Index, Index> expected;
  for (Index row = grid.stored_rows().begin; grid.height() > 0 && row < grid.stored_rows().end;
       ++row) {
    const Index global = grid.global_rows().begin + row;
    const bool exists = grid.shape.periodic_y || (global >= 0 && global < ny);
    if (exists && (row < 0 || row >= grid.height()))
      expected.emplace(row, (global + 100 * ny) % ny);
  }

  std::multimap<Index, Index> received;
  for (const RowTransfer& transfer : plan_halo(grid)) {
    const Range source = grid.partition.rows(transfer.from_rank);
    RC_ASSERT(transfer.from_row >= 0 && transfer.from_row + transfer.rows <= source.size());
    for (Index i = 0; transfer.to_rank == grid.rank && i < transfer.rows; ++i) {
      received.emplace(transfer.to_row + i, source.begin + transfer.from_row + i);
    }
  }
  RC_ASSERT(received == expected);
}

}  // namespace
}  // namespace halogrid
