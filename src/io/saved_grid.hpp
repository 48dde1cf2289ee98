#pragma once

#include <optional>
#include <string>

#include "io/hdf5.hpp"

namespace halogrid {

/// Where a workload's field is in a result, and how it lies in space.
struct SavedGrid {
  /// In the workload's group.
  std::string dataset;
  GridShape shape;
  double dx = 1;
  double dy = 1;
  /// Whether the group has `active`.
  bool has_mask = false;
};

/// Nothing if the group has no field. Throws a RunError if it has one that makes no sense.
std::optional<SavedGrid> find_grid(const hdf5::Handle& group);

}  // namespace halogrid
