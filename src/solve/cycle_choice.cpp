#include "solve/cycle_choice.hpp"

#include <algorithm>
#include <limits>

#include "algebraic/hierarchy.hpp"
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

std::optional<CycleChoice> stronger_cycle(const Executor& executor, const GridShape& shape,
                                          const CycleChoice& last) {
  if (last.algebraic_cells >= shape.cells()) return std::nullopt;
  const Index cells = std::min(32 * last.algebraic_cells, shape.cells());

  using algebraic::Hierarchy;
  const Communicator& world = executor.world;
  const Index share = ceil_div(cells, std::min<Index>(world.size(), shape.ny));
  const bool on_gpu = executor.device.info().is_gpu;
  const Index host_bytes = share * (Hierarchy::host_bytes + (on_gpu ? 0 : Hierarchy::device_bytes));
  const int ranks_on_node = world.node().size();
  const bool fits =
      host_bytes <= std::min(available_host_bytes() / ranks_on_node, available_address_space()) &&
      share * Hierarchy::device_bytes <= executor.device.available_bytes() &&
      share < std::numeric_limits<std::int32_t>::max() / 2;
  if (world.max(fits ? 0 : 1) > 0) return std::nullopt;
  return CycleChoice{cells, last.single_precision && cells < shape.cells()};
}

}  // namespace halogrid
