#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace halogrid {

/// The ranks whose value is not NaN, from the lowest to the highest.
inline std::vector<std::size_t> in_order_of(const std::vector<double>& values) {
  std::vector<std::size_t> ranks(values.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::erase_if(ranks, [&](std::size_t rank) { return std::isnan(values[rank]); });
  std::ranges::sort(ranks, {}, [&](std::size_t rank) { return std::pair{values[rank], rank}; });
  return ranks;
}

}  // namespace halogrid
