#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "grid/shape.hpp"

namespace halogrid {

/// Gives each rank a run of rows, in rank order. Runs may be empty.
class RowPartition {
 public:
  /// Rank r owns the rows from `bounds[r]` up to `bounds[r + 1]`.
  explicit RowPartition(std::vector<Index> bounds) : bounds_(std::move(bounds)) {}

  static RowPartition even(Index rows, int ranks) {
    std::vector<Index> bounds{0};
    for (int rank = 0; rank < ranks; ++rank) bounds.push_back(Range{0, rows}.part(rank, ranks).end);
    return RowPartition(std::move(bounds));
  }

  [[nodiscard]] int ranks() const { return static_cast<int>(bounds_.size()) - 1; }

  [[nodiscard]] Range rows(int rank) const {
    const auto at = static_cast<std::size_t>(rank);
    return {bounds_[at], bounds_[at + 1]};
  }

  [[nodiscard]] Index total() const { return bounds_.back(); }

  /// With `map(bound)` for each bound between the ranks.
  template <class Map>
  [[nodiscard]] RowPartition mapped(Map map) const {
    std::vector<Index> bounds = bounds_;
    for (Index& bound : bounds) bound = map(bound);
    return RowPartition(std::move(bounds));
  }

  /// The number of ranks that have rows.
  [[nodiscard]] int holders() const {
    int count = 0;
    for (int rank = 0; rank < ranks(); ++rank) count += rows(rank).empty() ? 0 : 1;
    return count;
  }

  /// All rows, split evenly among the first `count` ranks, or given to the first if that is 0.
  [[nodiscard]] RowPartition gathered(Index count) const {
    RowPartition fewer = even(total(), static_cast<int>(std::max<Index>(count, 1)));
    fewer.bounds_.resize(bounds_.size(), total());
    return fewer;
  }

  [[nodiscard]] int owner(Index row) const {
    return static_cast<int>(std::ranges::upper_bound(bounds_, row) - bounds_.begin()) - 1;
  }

 private:
  std::vector<Index> bounds_;
};

/// One rank's part of a grid, with a halo around it. Local row 0 is the rank's first row.
struct Subgrid {
  GridShape shape;
  RowPartition partition;
  int rank = 0;
  /// How many sweeps the halo lasts for; the same on every rank.
  int depth = 1;
  /// The layers of cells beyond an axis that just ends. One holds boundary values for any depth.
  int ring = 1;

  [[nodiscard]] Range global_rows() const { return partition.rows(rank); }
  [[nodiscard]] Index height() const { return global_rows().size(); }
  [[nodiscard]] Block own_cells() const { return {global_rows(), {0, shape.nx}}; }
  [[nodiscard]] Block local_cells() const { return {{0, height()}, {0, shape.nx}}; }

  [[nodiscard]] Index halo_columns() const { return shape.periodic_x ? depth : ring; }
  [[nodiscard]] Index halo_rows() const {
    if (height() == 0) return 0;
    return shape.periodic_y || partition.ranks() > 1 ? depth : ring;
  }

  [[nodiscard]] Range stored_rows() const { return Range{0, height()}.grown(halo_rows()); }
  [[nodiscard]] Range stored_columns() const { return Range{0, shape.nx}.grown(halo_columns()); }
};

}  // namespace halogrid
