#pragma once

#include <array>

#include "runtime/index.hpp"

namespace halogrid {

/// How a rank's device is divided during a pass.
struct PassSchedule {
  /// They hold the rows that neighbours need; empty if it does not pay to do those apart.
  std::array<Range, 2> edges;
  Range interior;
  /// Units that sweep the edges and then exchange them, while the others sweep the interior.
  int edge_units = 0;
};

inline PassSchedule undivided(Index height) { return {.edges = {}, .interior = {0, height}}; }

/// Counts of a GPU's multiprocessors.
struct UnitCounts {
  Index device;
  /// See `Transport::units`.
  Index exchange;
  /// Those that take one tile from every strip of a pass, side by side.
  Index across;
};

/// Divides `height` rows so that the edges and their exchange take as long as the interior.
PassSchedule overlap_exchange(Index height, int depth, const UnitCounts& units);

}  // namespace halogrid
