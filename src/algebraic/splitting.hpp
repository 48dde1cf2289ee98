#pragma once

#include "algebraic/ghosts.hpp"

namespace halogrid::algebraic {

/// A distributed operator. Its rows hold couplings, and no diagonal.
struct Operator {
  RowPartition partition;
  SparseRows couplings;
};

/// Chooses the unknowns that the next coarser level keeps, by the parallel independent set of De
/// Sterck, Yang and Heys (SIAM J. Matrix Anal. Appl. 27, 2006). It is the same for any partition.
struct Splitting {
  /// Collective.
  Splitting(const Communicator& world, const Operator& fine);

  /// The couplings that matter to each row, and the same by column.
  SparseRows strong;
  SparseRows dependents;
  Ghosts ghosts;
  /// By local position: the coarse number, or `dropped`.
  List<Index> coarse_numbers;
  /// Of the coarse unknowns, if each stays with its rank.
  RowPartition coarse_partition;

  static constexpr Index dropped = -1;
};

}  // namespace halogrid::algebraic
