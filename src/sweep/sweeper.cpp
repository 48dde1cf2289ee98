#include "sweep/sweeper.hpp"

#include <algorithm>
#include <limits>

namespace halogrid {

PassSchedule schedule_pass(const Executor& executor, const Subgrid& grid, bool has_messages) {
  const Index height = grid.height();
  const Index edge = grid.halo_rows();
  const DeviceInfo& device = executor.device.info();
  // An edge costs about four times its own rows, and should leave time for the exchange.
  const Index edges_cost = 2 * (6 * edge);
  const Index edge_units = std::max<Index>(
      executor.transport.units(), ceil_div(device.units * edges_cost, height + edges_cost));
  if (!has_messages || !device.is_gpu || 2 * edge_units > device.units) {
    return {.edges = {}, .interior = {0, height}, .edge_units = 0};
  }
  return {.edges = {Range{0, edge}, Range{height - edge, height}},
          .interior = {edge, height - edge},
          .edge_units = static_cast<int>(edge_units)};
}

int agree_on_depth(const Executor& executor, PassDepths depths, Index sweeps) {
  return std::ranges::min(executor.world.all_gather(depths.up_to(std::max<Index>(sweeps, 1))));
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
          .bands = {}};
}

}  // namespace halogrid
