#include "solve/cycle_choice.hpp"

#include <algorithm>
#include <limits>

#include "algebraic/hierarchy.hpp"
#include "grid/field.hpp"
#include "runtime/host_memory.hpp"

namespace halogrid {

CycleChoice first_cycle(const GridShape& shape, double contrast, bool has_walls) {
  // Only a smooth system loses nothing on the smallest grids.
  const Index algebraic_cells = has_walls || contrast > 1e3 ? 5000 : 300;
  // Rounding a smooth correction to f32 roughens it, and where the conductivity is highest that
  // costs more energy than the correction has.
  const auto length = static_cast<double>(std::max(shape.nx, shape.ny));
  const bool f32_will_do = contrast <= 3e7 && contrast * length * length <= 2e15;
  return {algebraic_cells, f32_will_do && shape.cells() > algebraic_cells};
}

Index grid_cycle_bytes(const Subgrid& grid, bool symmetric, const CycleChoice& choice) {
  // Where only one axis is halved, the coarse levels have as many cells as the finest.
  if (choice.single_precision) return (symmetric ? 19 : 29) * Field<float>::bytes(grid);
  return (symmetric ? 13 : 22) * Field<double>::bytes(grid);
}

std::optional<CycleChoice> stronger_cycle(const Executor& executor, const Subgrid& grid,
                                          bool symmetric, const CycleChoice& last) {
  const GridShape& shape = grid.shape;
  if (last.algebraic_cells >= shape.cells()) return std::nullopt;
  const Index cells = std::min(32 * last.algebraic_cells, shape.cells());
  const CycleChoice next{cells, last.single_precision && cells < shape.cells()};

  using algebraic::Hierarchy;
  const Communicator& world = executor.world;
  const Index share = ceil_div(cells, std::min<Index>(world.size(), shape.ny));
  const Index device_bytes =
      share * Hierarchy::device_bytes + grid_cycle_bytes(grid, symmetric, next);
  const Index host_bytes =
      share * Hierarchy::host_bytes + (executor.device.info().is_gpu ? 0 : device_bytes);
  const int ranks_on_node = world.node().size();
  const bool fits =
      host_bytes <= std::min(available_host_bytes() / ranks_on_node, available_address_space()) &&
      device_bytes <= executor.device.available_bytes() &&
      share < std::numeric_limits<std::int32_t>::max() / 2;
  if (world.max(fits ? 0 : 1) > 0) return std::nullopt;
  return next;
}

}  // namespace halogrid
