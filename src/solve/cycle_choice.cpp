#include "solve/cycle_choice.hpp"

#include <algorithm>

namespace halogrid {

CycleChoice first_cycle(const GridShape& shape, double contrast, bool has_walls) {
  // Only a smooth system loses nothing on the smallest grids.
  const Index algebraic_cells = has_walls || contrast > 1e3 ? 5000 : 300;
  // Rounding a smooth correction to f32 roughens it, and where the conductivity is highest that
  // costs more energy than the correction has.
  const auto length = static_cast<double>(std::max(shape.nx, shape.ny));
  const bool f32_will_do = contrast <= 3e7 && contrast * length * length <= 2e15;
  return {algebraic_cells, f32_will_do && shape.cells() > algebraic_cells};
}

CycleChoice stronger_cycle(const GridShape& shape, const CycleChoice& last) {
  const Index cells = std::min(32 * last.algebraic_cells, shape.cells());
  return {cells, last.single_precision && cells < shape.cells()};
}

}  // namespace halogrid
