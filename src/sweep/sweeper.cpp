#include "sweep/sweeper.hpp"

#include <algorithm>
#include <limits>

namespace halogrid {

int passes_per_chunk(const Executor& executor, const GridShape& shape) {
  const Index chunk_cells = Index{1} << (executor.device.info().is_gpu ? 35 : 25);
  const Index own_cells = ceil_div(shape.ny, executor.world.size()) * shape.nx;
  return static_cast<int>(std::clamp<Index>(chunk_cells / own_cells, 1, 32));
}

int agree_on_depth(const Executor& executor, Subgrid grid, PassDepths depths, Index sweeps) {
  constexpr Index negligible_cells = Index{1} << 22;
  const auto stored_cells = [&](int depth) {
    grid.depth = depth;
    return grid.stored_rows().size() * grid.stored_columns().size();
  };
  const Index most_cells = stored_cells(1) + std::max(stored_cells(1) / 12, negligible_cells);
  int depth = depths.up_to(std::max<Index>(sweeps, 1));
  while (stored_cells(depth) > most_cells) depth = depths.up_to(depth - 1);
  return std::ranges::min(executor.world.all_gather(depth));
}

PassGeometry pass_geometry(const Subgrid& grid, Index pitch, Rim rim) {
  const Index fixed = rim == Rim::fixed ? 1 : 0;
  const GridShape& shape = grid.shape;
  // On a periodic axis every cell moves. Kernels compare these bounds as 32-bit numbers.
  constexpr Range everywhere{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  return {.width = shape.nx,
          .pitch = pitch,
          .stored_rows = grid.stored_rows(),
          .stored_columns = grid.stored_columns(),
          .moving_rows = shape.periodic_y
                             ? everywhere
                             : Range{fixed, shape.ny - fixed}.shifted(-grid.global_rows().begin),
          .moving_columns = shape.periodic_x ? everywhere : Range{fixed, shape.nx - fixed},
          .bands = {},
          .depth = grid.depth};
}

}  // namespace halogrid
