#pragma once

#include "grid/shape.hpp"

// Grid levels are quick, but lose thin walls and small islands once they are coarse. Algebraic
// levels keep them, but the host must build those. So the first cycle turns algebraic only where
// that costs next to nothing, and each one that proves too slow gives way to one that does so
// sooner.

namespace halogrid {

struct CycleChoice {
  /// See `make_cycle`.
  Index algebraic_cells = 0;
  bool single_precision = false;
};

/// `contrast` is the greatest ratio of two like coefficients.
CycleChoice first_cycle(const GridShape& shape, double contrast, bool has_walls);

/// `last` must not be algebraic throughout.
CycleChoice stronger_cycle(const GridShape& shape, const CycleChoice& last);

}  // namespace halogrid
