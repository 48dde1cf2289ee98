#include "multigrid/coarse_grid.hpp"

namespace halogrid {
namespace {

/// Halving one axis alone changes the ratio of the strengths fourfold.
/// It is no round number, so that no uniform system ties with it and lets rounding decide.
constexpr double dominance = 2.5001;

AxisCoarsening coarsen_axis(Index size, bool periodic, bool weak, const AxisCoarsening& previous) {
  const bool halved = size > 1 && !weak;
  const bool has_seam = halved && periodic && size % 2 == 1;
  const bool had_seam_behind =
      previous.halved && previous.fine_size % 2 == 1 && !previous.seam_in_front;
  return {.fine_size = size, .halved = halved, .seam_in_front = has_seam && had_seam_behind};
}

}  // namespace

Coarsening choose_coarsening(const Subgrid& fine, AxisStrengths strengths,
                             const Coarsening& previous) {
  const GridShape& shape = fine.shape;
  const AxisCoarsening y =
      coarsen_axis(shape.ny, shape.periodic_y, strengths.x > dominance * strengths.y, previous.y);
  const AxisCoarsening x =
      coarsen_axis(shape.nx, shape.periodic_x, strengths.y > dominance * strengths.x, previous.x);
  const Index first_row = fine.global_rows().begin;
  return {
      .y = y, .x = x, .first_fine_row = first_row, .first_coarse_row = y.kept_before(first_row)};
}

Subgrid coarse_grid(const Subgrid& fine, const Coarsening& coarsening) {
  Subgrid coarse = fine;
  coarse.shape.nx = coarsening.x.coarse_size();
  coarse.shape.ny = coarsening.y.coarse_size();
  coarse.partition =
      fine.partition.mapped([&](Index row) { return coarsening.y.kept_before(row); });
  return coarse;
}

Block covering_cells(const Subgrid& coarse, const Coarsening& coarsening) {
  Block cells = coarse.local_cells();
  if (!cells.rows.empty() && coarsening.fine_row(0) > 0) cells.rows.begin = -1;
  return cells;
}

std::optional<RowPartition> gather_small_shares(const Subgrid& grid, Index least_cells) {
  const int holders = grid.partition.holders();
  if (holders == 1 || grid.shape.cells() >= holders * least_cells) return std::nullopt;
  // Shares this large last for another level.
  return grid.partition.gathered(grid.shape.cells() / (4 * least_cells));
}

std::optional<RowPartition> gather_single_rows(const Subgrid& grid) {
  const RowPartition& partition = grid.partition;
  for (int rank = 0; rank < partition.ranks(); ++rank) {
    if (partition.rows(rank).size() == 1)
      return partition.gathered(std::min<Index>(partition.holders(), grid.shape.ny / 2));
  }
  return std::nullopt;
}

}  // namespace halogrid
