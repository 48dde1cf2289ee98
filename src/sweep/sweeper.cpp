#include "sweep/sweeper.hpp"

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

PassGeometry pass_geometry(const Subgrid& grid, Index pitch) {
  const GridShape& shape = grid.shape;
  // On a periodic axis every cell moves. Kernels compare these bounds as 32-bit numbers.
  constexpr Range everywhere{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  return {.width = shape.nx,
          .pitch = pitch,
          .stored_rows = grid.stored_rows(),
          .stored_columns = grid.stored_columns(),
          .moving_rows =
              shape.periodic_y ? everywhere : Range{0, shape.ny}.shifted(-grid.global_rows().begin),
          .moving_columns = shape.periodic_x ? everywhere : Range{0, shape.nx},
          .bands = {}};
}

}  // namespace halogrid
