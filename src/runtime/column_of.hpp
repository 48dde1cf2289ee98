#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace halogrid {

/// `get(item)` for each.
template <class Item, class Get>
auto column_of(const std::vector<Item>& items, Get get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, const Item&>>> column;
  column.reserve(items.size());
  for (const Item& item : items) column.push_back(std::invoke(get, item));
  return column;
}

}  // namespace halogrid
