#include "grid/shape.hpp"

#include "runtime/errors.hpp"

namespace halogrid {

std::string describe(const GridShape& shape) {
  return fmt::format("a grid with nx = {} and ny = {}", shape.nx, shape.ny);
}

void check_limits(const GridShape& shape) {
  if (shape.nx < 1 || shape.ny < 1) {
    throw InputError("{} has no cells", describe(shape));
  }
  if (shape.nx > GridShape::max_nx || shape.ny > GridShape::max_ny ||
      shape.cells() > GridShape::max_cells) {
    throw InputError("{} is too large: the limits are nx = 2^27, ny = 2^30 and 2^48 cells",
                     describe(shape));
  }
}

}  // namespace halogrid
