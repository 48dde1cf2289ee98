#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grid/partition.hpp"
#include "runtime/communicator.hpp"

namespace halogrid {

/// What the search for regions must know of a cell.
namespace cell_flags {
inline constexpr std::uint8_t live = 1;
inline constexpr std::uint8_t open_west = 2;
inline constexpr std::uint8_t open_south = 4;
/// The cell's row of the matrix, or its column, does not add up to 0.
inline constexpr std::uint8_t row_leaks = 8;
inline constexpr std::uint8_t column_leaks = 16;
/// It has a source, or a face with a fixed value.
inline constexpr std::uint8_t driven = 32;
}  // namespace cell_flags

/// Cells that are connected with each other and with no others.
struct Region {
  /// Counted row by row over the whole grid.
  Index first_cell = 0;
  Index cells = 0;
  /// The `cell_flags` that any of them has.
  std::uint8_t flags = 0;

  /// x is 0 here, whatever the coefficients.
  [[nodiscard]] bool idle() const { return (flags & cell_flags::driven) == 0; }
  /// Any constant may be added to x here.
  [[nodiscard]] bool has_free_level() const { return (flags & cell_flags::row_leaks) == 0; }
  /// The sources here must add up to 0.
  [[nodiscard]] bool conserves() const { return (flags & cell_flags::column_leaks) == 0; }
  [[nodiscard]] bool singular() const { return has_free_level() || conserves(); }
};

/// Adjacent cells of one local row, all in one region, and few enough for one thread of a GPU.
struct CellRun {
  Index row;
  Range columns;
  std::size_t region;
};

/// The singular regions that matter to a rank.
struct SingularRegions {
  /// The first `shared` may reach over several ranks, and are the same on all.
  std::vector<Region> regions;
  std::size_t shared = 0;
  std::vector<CellRun> runs;
};

struct FoundRegions {
  /// Without the idle ones.
  SingularRegions singular;
  /// These name no region.
  std::vector<CellRun> idle_runs;
  /// Of the regions on the whole grid that are not idle.
  std::uint64_t driven_count = 0;
};

/// Finds the regions of a distributed grid. Its time and memory follow the number of runs of like
/// cells.
class RegionFinder {
 public:
  explicit RegionFinder(Subgrid grid) : grid_(std::move(grid)) {}

  /// Takes the rank's cells in storage order. Rows are local.
  void add(const Block& block, std::span<const std::uint8_t> flags);

  /// Collective.
  [[nodiscard]] FoundRegions finish(const Communicator& world) const;

  struct FlaggedRun {
    Index row;
    Range columns;
    /// Those of the first cell. The others differ only in that they are open to the west.
    std::uint8_t flags;
  };

 private:
  Subgrid grid_;
  std::vector<FlaggedRun> runs_;
};

}  // namespace halogrid
