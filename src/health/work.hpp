#pragma once

#include <cstdint>

#include "device/scramble.hpp"
#include "grid/field.hpp"

// Work on lists, which fills and verifies the trials' data on the device.

namespace halogrid::health {

/// A grid that repeats one tile. Its sides are prime, so that each copy falls on other threads.
struct TiledGrid {
  static constexpr Index tile_columns = 251;
  static constexpr Index tile_rows = 241;
  static constexpr Index tile_cells = tile_columns * tile_rows;

  Plane<double> field;
  Index nx;
  const double* tile;

  [[nodiscard]] HALOGRID_HOST_DEVICE double& cell(Index i) const { return field(i / nx, i % nx); }
  [[nodiscard]] HALOGRID_HOST_DEVICE double tile_value(Index i) const {
    return tile[i / nx % tile_rows * tile_columns + i % nx % tile_columns];
  }
};

struct FillCells {
  TiledGrid grid;

  HALOGRID_HOST_DEVICE std::uint32_t operator()(Index i) const {
    grid.cell(i) = grid.tile_value(i);
    return 0;
  }
};

struct CountWrongCells {
  TiledGrid grid;

  HALOGRID_HOST_DEVICE std::uint32_t operator()(Index i) const {
    return grid.cell(i) == grid.tile_value(i) ? 0 : 1;
  }
};

struct FillWords {
  std::uint64_t* words;
  std::uint64_t seed;

  HALOGRID_HOST_DEVICE std::uint32_t operator()(Index i) const {
    words[i] = seeded_bits(seed, i);
    return 0;
  }
};

/// It also clears them, so that a message that never comes is not taken for the one before.
struct CountWrongWords {
  std::uint64_t* words;
  std::uint64_t seed;

  HALOGRID_HOST_DEVICE std::uint32_t operator()(Index i) const {
    const bool right = words[i] == seeded_bits(seed, i);
    words[i] = 0;
    return right ? 0 : 1;
  }
};

}  // namespace halogrid::health
