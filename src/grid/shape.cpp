#include "grid/shape.hpp"

#include "runtime/errors.hpp"

namespace halogrid {

void check_limits(const GridShape& shape) {
  if (shape.nx < 1 || shape.ny < 1) {
    throw InputError("a grid with nx = {} and ny = {} has no cells", shape.nx, shape.ny);
  }
  if (shape.nx > GridShape::max_nx || shape.ny > GridShape::max_ny ||
      shape.cells() > GridShape::max_cells) {
    throw InputError(
        "a grid with nx = {} and ny = {} is too large: the limits are nx = 2^27, ny = 2^30 and "
        "2^48 cells",
        shape.nx, shape.ny);
  }
}

}  // namespace halogrid
