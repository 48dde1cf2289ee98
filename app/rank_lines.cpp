#include "rank_lines.hpp"

#include <numeric>

#include <fmt/format.h>

#include "runtime/in_order_of.hpp"

namespace halogrid::app {

std::string rank_lines(const std::vector<RankInfo>& ranks, const std::vector<double>& values,
                       std::string_view what,
                       const std::function<std::string(std::size_t)>& describe) {
  constexpr std::size_t most_listed = 16;
  std::vector<std::size_t> listed(ranks.size());
  std::iota(listed.begin(), listed.end(), 0);
  std::string text;
  if (listed.size() > most_listed) {
    listed = in_order_of(values);
    if (listed.empty()) return text;
    listed = {listed.front(), listed[listed.size() / 2], listed.back()};
    text = fmt::format("  the ranks with the lowest, the median and the highest {}:\n", what);
  }
  for (const std::size_t rank : listed) {
    text += fmt::format("  rank {} on {}, {}: {}\n", rank, ranks[rank].host,
                        ranks[rank].device.name, describe(rank));
  }
  return text;
}

}  // namespace halogrid::app
