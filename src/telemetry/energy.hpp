#pragma once

#include <vector>

#include "device/rank_info.hpp"
#include "telemetry/recording.hpp"

namespace halogrid {

/// What one rank did, and what its board drew meanwhile.
struct RankEnergy {
  double work = 0;
  double limit_watts = no_reading;
  double idle_watts = no_reading;
  TraceSummary trace;

  [[nodiscard]] double mean_watts() const { return trace.joules / trace.seconds; }
  [[nodiscard]] double limit_share() const { return mean_watts() / limit_watts; }
};

/// Ranks that share a board, by MIG or otherwise, all read the whole board's power. Here each board
/// counts once, with its longest recording and the work of all its ranks.
struct BoardEnergy {
  BoardEnergy(const std::vector<RankInfo>& ranks, const std::vector<RankEnergy>& energies);

  Index boards = 0;
  double total_joules = 0;
  /// Of each rank's board.
  std::vector<double> work_per_joule;
};

}  // namespace halogrid
