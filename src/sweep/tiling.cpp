#include "sweep/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halogrid {
namespace {

/// More rounds fill the workers more evenly, but each pays the start of a tile again.
constexpr Index rounds_to_try = 8;

Tiling cut_into_strips(const PassGeometry& geometry, const TileCosts& costs) {
  const Index strips = ceil_div(geometry.width, costs.strip_width);
  const Range moving = geometry.moving_columns;
  const Index west = moving.contains(-costs.overlap) ? 0 : 1;
  const Index clear_of_east = (moving.end - costs.overlap) / costs.strip_width;
  const Index inner = std::clamp(clear_of_east, west, strips) - west;
  return {.strip_width = costs.strip_width,
          .west_rim_strips = static_cast<int>(west),
          .inner_strips = static_cast<int>(inner),
          .east_rim_strips = static_cast<int>(strips - west - inner),
          .bands = geometry.bands[1].empty() ? 1 : 2};
}

}  // namespace

Tiling plan_tiling(const PassGeometry& geometry, const TileCosts& costs, int workers) {
  Tiling tiling = cut_into_strips(geometry, costs);
  const Index rows = geometry.bands[0].size();
  const Index inner = tiling.inner_strips;
  const Index rim = tiling.rim_strips();
  const auto chunks = [&](Index wanted) {
    return static_cast<int>(std::clamp<Index>(wanted, 1, rows));
  };

  Tiling best = tiling;
  double best_time = std::numeric_limits<double>::infinity();
  const Index fewest_rounds = ceil_div(tiling.count(), workers);
  for (Index rounds = fewest_rounds; rounds < fewest_rounds + rounds_to_try; ++rounds) {
    const Index tiles = rounds * workers / tiling.bands;
    const double weighted_strips =
        static_cast<double>(inner) + costs.rim_row * static_cast<double>(rim);
    tiling.inner_chunks = chunks(static_cast<Index>(static_cast<double>(tiles) / weighted_strips));
    tiling.rim_chunks = rim == 0 ? 1 : chunks((tiles - inner * tiling.inner_chunks) / rim);

    const auto tile_time = [&](Index strips, int chunks_per_strip) {
      return strips == 0 ? 0
                         : static_cast<double>(ceil_div(rows, chunks_per_strip) + costs.start_rows);
    };
    const double time = static_cast<double>(ceil_div(tiling.count(), workers)) *
                        std::max(tile_time(inner, tiling.inner_chunks),
                                 costs.rim_row * tile_time(rim, tiling.rim_chunks));
    if (time < best_time) {
      best = tiling;
      best_time = time;
    }
  }
  return best;
}

Tiling even_tiling(const PassGeometry& geometry, Index strip_width, Index chunk_rows) {
  Tiling tiling = cut_into_strips(geometry, {.strip_width = strip_width});
  tiling.inner_chunks = static_cast<int>(ceil_div(geometry.bands[0].size(), chunk_rows));
  tiling.rim_chunks = tiling.inner_chunks;
  return tiling;
}

}  // namespace halogrid
