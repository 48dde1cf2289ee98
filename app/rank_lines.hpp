#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/placement.hpp"

namespace halogrid::app {

/// A line of a summary for each rank, which ends in `describe(rank)`. Of many ranks it lists only
/// those with the lowest, the median and the highest of the `values` that are not NaN, and calls
/// those `what`.
std::string rank_lines(const std::vector<RankInfo>& ranks, const std::vector<double>& values,
                       std::string_view what,
                       const std::function<std::string(std::size_t rank)>& describe);

/// `get(item)` for each.
template <class Item, class Get>
auto column_of(const std::vector<Item>& items, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, const Item&>>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(get, item));
  return column;
}

}  // namespace halogrid::app
