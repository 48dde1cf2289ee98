#include "algebraic/sparse_rows.hpp"

#include <algorithm>

namespace halogrid::algebraic {

Range SparseRows::columns_of(const std::vector<Entry>& entries) {
  Range columns{std::numeric_limits<Index>::max(), 0};
  for (const auto& [column, value] : entries) {
    if (column != ground)
      columns = {std::min(columns.begin, column), std::max(columns.end, column + 1)};
  }
  return columns;
}

void SparseRows::share_pages(const std::function<void(Range rows)>& work) const {
  share_out(size_, most_threads_, [&](Range share) {
    work(
        Range{round_up(share.begin, page_rows), round_up(share.end, page_rows)}.within({0, size_}));
  });
}

SparseRows::SparseRows(Index rows, int most_threads, const MakeRow& make_row)
    : SparseRows(rows, most_threads) {
  share_pages([&](Range share) {
    const MakeRow append =
        make_row;  // NOLINT(performance-unnecessary-copy-initialization): it has state
    Page page;
    for (Index first = share.begin; first < share.end; first += page_rows) {
      page.starts.assign(1, 0);
      page.entries.clear();
      for (Index row = first; row < std::min(first + page_rows, rows); ++row) {
        append(row, page.entries);
        page.starts.push_back(static_cast<std::uint32_t>(page.entries.size()));
      }
      page.columns = columns_of(page.entries);
      pages_[first / page_rows] = page;
    }
  });
}

Index SparseRows::entry_count() const {
  Index count = 0;
  for (const Page& page : pages_.values()) count += std::ssize(page.entries);
  return count;
}

LocalColumns::LocalColumns(Range own, std::initializer_list<const SparseRows*> users) : own_(own) {
  for (const SparseRows* rows : users)
    rows->for_each_outside(
        own, [&](Index /*row*/, const Entry& entry) { outside_.push_back(entry.column); });
  std::ranges::sort(outside_);
  outside_.erase(std::ranges::unique(outside_).begin(), outside_.end());
}

}  // namespace halogrid::algebraic
