#pragma once

#include "sweep/pass.hpp"

namespace halogrid {

struct Tile {
  Range rows;
  Range columns;
};

/// Cuts the bands of a pass into strips of columns, and each strip into chunks of rows. Rim
/// strips, which hold fixed columns and so cost more per row, are cut finer.
struct Tiling {
  Index strip_width = 0;
  int west_rim_strips = 0;
  int inner_strips = 0;
  int east_rim_strips = 0;
  int inner_chunks = 1;
  int rim_chunks = 1;
  int bands = 1;

  [[nodiscard]] constexpr int rim_strips() const { return west_rim_strips + east_rim_strips; }
  [[nodiscard]] constexpr int tiles_per_band() const {
    return inner_strips * inner_chunks + rim_strips() * rim_chunks;
  }
  [[nodiscard]] constexpr int count() const { return bands * tiles_per_band(); }

  /// Consecutive tiles lie side by side, so that the columns they share are read from cache.
  [[nodiscard]] constexpr Tile tile(const PassGeometry& geometry, int number) const {
    const Range band = number < tiles_per_band() ? geometry.bands[0] : geometry.bands[1];
    const int in_band = number % tiles_per_band();
    const int in_rim = in_band - inner_strips * inner_chunks;
    const bool inner = in_rim < 0;
    const int chunk = inner ? in_band / inner_strips : in_rim / rim_strips();
    int strip = inner ? west_rim_strips + in_band % inner_strips : in_rim % rim_strips();
    if (!inner && strip >= west_rim_strips) strip += inner_strips;
    return {band.part(chunk, inner ? inner_chunks : rim_chunks),
            {strip * strip_width, std::min((strip + 1) * strip_width, geometry.width)}};
  }
};

/// What a tile costs a kernel, in units of one row of an inner strip.
struct TileCosts {
  Index strip_width = 0;
  /// Columns read on each side of a strip.
  Index overlap = 0;
  /// The time before a tile's first row is done.
  Index start_rows = 0;
  double rim_row = 1;
};

/// The tiling that `workers` finish soonest if worker w takes tiles w, w + workers, and so on.
Tiling plan_tiling(const PassGeometry& geometry, const TileCosts& costs, int workers);

/// Tiles of at most this size, all alike.
Tiling even_tiling(const PassGeometry& geometry, Index strip_width, Index chunk_rows);

}  // namespace halogrid
