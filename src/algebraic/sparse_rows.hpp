#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "runtime/list.hpp"
#include "runtime/threads.hpp"

namespace halogrid::algebraic {

/// The column of a value that is always 0. An operator lists only couplings, as a grid's stencil
/// does, and its leak is a coupling to the ground.
inline constexpr Index ground = -1;

struct Entry {
  /// Global.
  Index column;
  double value;
};

/// A rank's rows of a sparse matrix, on the host. They lie in pages, which threads fill side by
/// side.
class SparseRows {
 public:
  /// Appends the entries of a row to those of earlier ones. Each thread calls a copy of its own.
  using MakeRow = std::function<void(Index row, std::vector<Entry>& entries)>;

  SparseRows(Index rows, int most_threads, const MakeRow& make_row);

  /// For entries that come in any order of rows. `supply(some, add)` calls `add(row, entry)` for
  /// all of some rows' entries, in the same order each time.
  static SparseRows collect(Index rows, int most_threads, const auto& supply);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index entry_count() const;
  [[nodiscard]] int most_threads() const { return most_threads_; }

  [[nodiscard]] std::span<const Entry> operator[](Index row) const {
    const Page& page = pages_[row / page_rows];
    const std::uint32_t* start = page.starts.data() + row % page_rows;
    return {page.entries.data() + start[0], page.entries.data() + start[1]};
  }

  /// As many other rows.
  [[nodiscard]] SparseRows derive(const MakeRow& make_row) const {
    return {size_, most_threads_, make_row};
  }

  /// Calls `visit(row, entry)` in order for the entries in these columns.
  void for_each_in(Range columns, const auto& visit) const {
    for (Index first = 0; first < size_; first += page_rows) {
      if (pages_[first / page_rows].columns.within(columns).empty()) continue;
      for (Index row = first; row < std::min(first + page_rows, size_); ++row) {
        for (const Entry& entry : (*this)[row]) {
          if (columns.contains(entry.column)) visit(row, entry);
        }
      }
    }
  }

  /// The same for those in any other column but the ground.
  void for_each_outside(Range columns, const auto& visit) const {
    for_each_in({0, columns.begin}, visit);
    for_each_in({columns.end, std::numeric_limits<Index>::max()}, visit);
  }

 private:
  static constexpr Index page_rows = 1024;

  struct Page {
    std::vector<std::uint32_t> starts;
    std::vector<Entry> entries;
    /// Holds all its columns but the ground.
    Range columns;
  };

  SparseRows(Index rows, int most_threads)
      : size_(rows), most_threads_(most_threads), pages_(ceil_div(rows, page_rows)) {}

  static Range columns_of(const std::vector<Entry>& entries);

  /// Like `share_out`, in whole pages.
  void share_pages(const std::function<void(Range rows)>& work) const;

  Index size_;
  int most_threads_;
  List<Page> pages_;
};

SparseRows SparseRows::collect(Index rows, int most_threads, const auto& supply) {
  SparseRows result(rows, most_threads);
  const auto page_of = [&](Index row) -> Page& { return result.pages_[row / page_rows]; };
  // First a row's length, then where its next entry goes, and so at last its end.
  const auto cursor = [&](Index row) -> std::uint32_t& {
    return page_of(row).starts.data()[row % page_rows + 1];
  };
  result.share_pages([&](Range share) {
    const auto for_each_page = [&](const auto& visit) {
      for (Index row = share.begin; row < share.end; row += page_rows) visit(page_of(row));
    };
    for_each_page([](Page& page) { page.starts.resize(page_rows + 1); });
    supply(share, [&](Index row, const Entry& /*entry*/) { ++cursor(row); });
    for_each_page([](Page& page) {
      page.entries.resize(std::reduce(page.starts.begin(), page.starts.end()));
      std::exclusive_scan(page.starts.begin(), page.starts.end(), page.starts.begin(), 0U);
    });
    supply(share,
           [&](Index row, const Entry& entry) { page_of(row).entries[cursor(row)++] = entry; });
    for_each_page([](Page& page) { page.columns = columns_of(page.entries); });
  });
  return result;
}

/// Numbers the columns that some rows use: first the rank's own, then the ground, then the others.
class LocalColumns {
 public:
  LocalColumns(Range own, std::initializer_list<const SparseRows*> users);

  [[nodiscard]] Index size() const { return own_.size() + std::ssize(outside_); }
  [[nodiscard]] Range own() const { return own_; }
  /// The other ranks' columns, in ascending order.
  [[nodiscard]] std::span<const Index> foreign() const { return std::span(outside_).subspan(1); }

  [[nodiscard]] Index operator()(Index column) const {
    if (own_.contains(column)) return column - own_.begin;
    return own_.size() + (std::ranges::lower_bound(outside_, column) - outside_.begin());
  }

 private:
  Range own_;
  std::vector<Index> outside_{ground};
};

}  // namespace halogrid::algebraic
