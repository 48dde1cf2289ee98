#include "io/saved_grid.hpp"

#include <cmath>

#include "runtime/errors.hpp"

namespace halogrid {

std::optional<SavedGrid> find_grid(const hdf5::Handle& group) {
  if (!hdf5::is_group(group)) return std::nullopt;
  for (const char* dataset : {"solution", "grid"}) {
    if (!hdf5::has_link(group.get(), dataset)) continue;
    const std::vector<Index> extents = hdf5::extents_of(hdf5::open_object(group, dataset));
    if (extents.size() != 2 || !Range{1, GridShape::max_nx + 1}.contains(extents[1]) ||
        !Range{1, GridShape::max_ny + 1}.contains(extents[0])) {
      throw RunError("'{}' is not a grid", dataset);
    }
    SavedGrid grid{.dataset = dataset,
                   .shape = {.nx = extents[1], .ny = extents[0]},
                   .dx = hdf5::read_number(group, "dx").value_or(1),
                   .dy = hdf5::read_number(group, "dy").value_or(1),
                   .has_mask = hdf5::has_link(group.get(), "active")};
    for (const double size : {grid.dx, grid.dy}) {
      if (!std::isfinite(size) || size <= 0) throw RunError("a cell's size is {}", size);
    }
    return grid;
  }
  return std::nullopt;
}

}  // namespace halogrid
