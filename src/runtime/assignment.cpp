#include "runtime/assignment.hpp"

#include <limits>
#include <utility>

namespace halogrid {

// Successive shortest paths: each row in turn takes a free column by the cheapest chain of
// displacements. Bellman-Ford finds the chain, which is quick enough for the GPUs of a node.
std::vector<std::size_t> cheapest_assignment(const std::vector<std::vector<Index>>& cost) {
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  const std::size_t columns = cost.front().size();
  std::vector<std::size_t> column_of(cost.size(), none);
  std::vector<std::size_t> row_of(columns, none);

  for (std::size_t new_row = 0; new_row < cost.size(); ++new_row) {
    std::vector<Index> price = cost[new_row];
    std::vector<std::size_t> taker(columns, new_row);
    for (bool improved = true; improved;) {
      improved = false;
      for (std::size_t row = 0; row < new_row; ++row) {
        const Index displacement = price[column_of[row]] - cost[row][column_of[row]];
        for (std::size_t column = 0; column < columns; ++column) {
          if (displacement + cost[row][column] >= price[column]) continue;
          price[column] = displacement + cost[row][column];
          taker[column] = row;
          improved = true;
        }
      }
    }

    std::size_t best = none;
    for (std::size_t column = 0; column < columns; ++column) {
      if (row_of[column] == none && (best == none || price[column] < price[best])) best = column;
    }
    for (std::size_t column = best; column != none;) {
      row_of[column] = taker[column];
      column = std::exchange(column_of[row_of[column]], column);
    }
  }
  return column_of;
}

}  // namespace halogrid
