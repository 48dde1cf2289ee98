#pragma once

#include "algebraic/splitting.hpp"

namespace halogrid::algebraic {

/// The next coarser level, and the way there and back.
struct CoarseLevel {
  /// Each row adds up to 1, if the ground's weight is counted.
  SparseRows interpolation;
  SparseRows restriction;
  Operator coarse;
};

/// Collective. Classical algebraic multigrid's step from one level to the next. The coarse level
/// has the same bits for any partition, and goes to fewer ranks once they have little each.
CoarseLevel coarsen(const Communicator& world, const Operator& fine);

}  // namespace halogrid::algebraic
