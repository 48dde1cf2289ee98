#pragma once

#include <optional>
#include <vector>

#include "device/device.hpp"
#include "grid/partition.hpp"
#include "options.hpp"
#include "telemetry.hpp"

namespace halogrid::app {

inline constexpr Index most_sweeps = 1'000'000'000'000'000;

/// --nx and --ny.
struct GridOptions {
  static std::vector<OptionSpec> specs() {
    return {{"nx", "N", "Cells in a row (ny; else 8192 on a GPU, 1024 on a CPU)"},
            {"ny", "N", "Rows (nx)"}};
  }

  explicit GridOptions(const Options& options)
      : nx(options.count("nx", 1, GridShape::max_nx)),
        ny(options.count("ny", 1, GridShape::max_ny)) {}

  /// Throws an InputError if the grid is past a limit.
  [[nodiscard]] GridShape or_default(const Device& device) const {
    const Index width = nx.value_or(ny.value_or(device.info().is_gpu ? 8192 : 1024));
    const GridShape shape{.nx = width, .ny = ny.value_or(width)};
    check_limits(shape);
    return shape;
  }

  std::optional<Index> nx;
  std::optional<Index> ny;
};

/// A rank's part of the sweeps.
inline Work own_gcells(const Subgrid& grid, Index sweeps) {
  return {static_cast<double>(grid.own_cells().cells()) * static_cast<double>(sweeps) / 1e9,
          "GCell"};
}

inline double gcells_per_second(const GridShape& shape, Index sweeps, double seconds) {
  return static_cast<double>(shape.cells()) * static_cast<double>(sweeps) / seconds / 1e9;
}

}  // namespace halogrid::app
