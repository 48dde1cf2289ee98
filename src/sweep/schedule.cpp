#include "sweep/schedule.hpp"

#include <algorithm>

namespace halogrid {
namespace {

// Times, in rows of a tile for each sweep of depth.
constexpr Index tile_start = 3;
constexpr Index exchange = 5;

PassSchedule split(Index height, Index edge, Index edge_units) {
  return {.edges = {Range{0, edge}, Range{height - edge, height}},
          .interior = {edge, height - edge},
          .edge_units = static_cast<int>(edge_units)};
}

}  // namespace

PassSchedule overlap_exchange(Index height, int depth, const UnitCounts& units) {
  // Best: the pass is cut into chunks as it would be anyway, and the outer two are a little lower.
  // With fewer than four chunks, the units that remain for the interior fill badly.
  const Index chunks = std::max<Index>(ceil_div(units.exchange, 2 * units.across), 1);
  const Index chunk_units = chunks * units.across;
  const Index pause = chunks * exchange * depth;
  const Index rows = (height + 2 * pause) * chunk_units / units.device - pause;
  if (2 * (chunk_units + units.across) <= units.device && rows >= depth)
    return split(height, rows, 2 * chunk_units);

  // Otherwise a few units work through edges that are just as high as the halo.
  const Index edges_time = 2 * (1 + tile_start + exchange / 2) * depth;
  const Index edge_units =
      std::max(units.exchange, ceil_div(units.device * edges_time, height + edges_time));
  if (2 * edge_units <= units.device) return split(height, depth, edge_units);
  return undivided(height);
}

}  // namespace halogrid
