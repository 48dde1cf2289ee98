#include "grid/halo_plan.hpp"

namespace halogrid {

std::vector<RowTransfer> plan_halo(const Subgrid& grid) {
  const Index ny = grid.shape.ny;
  std::vector<RowTransfer> transfers;
  for (int receiver = 0; receiver < grid.partition.ranks(); ++receiver) {
    const Range own = grid.partition.rows(receiver);
    if (own.empty()) continue;
    const Range stored = own.grown(grid.halo_rows());
    for (Range halo : {Range{stored.begin, own.begin}, Range{own.end, stored.end}}) {
      if (!grid.shape.periodic_y) halo = halo.within({0, ny});
      while (!halo.empty()) {
        const Index row = wrap(halo.begin, ny);
        const int sender = grid.partition.owner(row);
        const Range source = grid.partition.rows(sender);
        const Index rows = std::min(halo.size(), source.end - row);
        if (sender == grid.rank || receiver == grid.rank) {
          transfers.push_back({.from_rank = sender,
                               .to_rank = receiver,
                               .from_row = row - source.begin,
                               .to_row = halo.begin - own.begin,
                               .rows = rows});
        }
        halo.begin += rows;
      }
    }
  }
  return transfers;
}

}  // namespace halogrid
