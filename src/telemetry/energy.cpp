#include "telemetry/energy.hpp"

#include <map>

namespace halogrid {

BoardEnergy::BoardEnergy(const std::vector<RankInfo>& ranks,
                         const std::vector<RankEnergy>& energies) {
  struct Board {
    double work = 0;
    TraceSummary longest;
  };
  std::map<std::pair<std::string, std::string>, Board> by_place;
  const auto board_of = [&](const RankInfo& rank) -> Board& {
    return by_place[{rank.host, rank.device.pci_id}];
  };
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    Board& board = board_of(ranks[rank]);
    board.work += energies[rank].work;
    if (energies[rank].trace.seconds > board.longest.seconds) board.longest = energies[rank].trace;
  }
  boards = std::ssize(by_place);
  for (const auto& [place, board] : by_place) total_joules += board.longest.joules;
  for (const RankInfo& rank : ranks)
    work_per_joule.push_back(board_of(rank).work / board_of(rank).longest.joules);
}

}  // namespace halogrid
