#include "algebraic/sparse_rows.hpp"

#include <algorithm>

namespace halogrid::algebraic {

LocalColumns::LocalColumns(Range own, std::initializer_list<const SparseRows*> users) : own_(own) {
  for (const SparseRows* rows : users) {
    for (const Entry& entry : rows->entries) {
      if (entry.column != ground && !own.contains(entry.column)) outside_.push_back(entry.column);
    }
  }
  std::ranges::sort(outside_);
  outside_.erase(std::unique(outside_.begin(), outside_.end()), outside_.end());
}

}  // namespace halogrid::algebraic
