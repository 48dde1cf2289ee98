#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "runtime/index.hpp"

namespace halogrid::algebraic {

/// The column of a value that is always 0. An operator lists only couplings, as a grid's stencil
/// does, and its leak is a coupling to the ground.
inline constexpr Index ground = -1;

struct Entry {
  /// Global.
  Index column;
  double value;
};

/// A rank's rows of a sparse matrix, on the host.
struct SparseRows {
  std::vector<Index> starts{0};
  std::vector<Entry> entries;

  [[nodiscard]] Index size() const { return std::ssize(starts) - 1; }

  [[nodiscard]] std::span<const Entry> operator[](Index row) const {
    const Index* start = starts.data() + row;
    return {entries.data() + start[0], entries.data() + start[1]};
  }

  /// The entries added since the last call make a row.
  void end_row() { starts.push_back(std::ssize(entries)); }
};

/// A vector with signed positions.
template <class T>
class List {
 public:
  explicit List(Index size, T value = {}) : values_(static_cast<std::size_t>(size), value) {}

  T& operator[](Index i) { return values_.data()[i]; }
  const T& operator[](Index i) const { return values_.data()[i]; }
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

 private:
  std::vector<T> values_;
};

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

/// Builds a row as a sum of multiples of other rows.
class RowSum {
 public:
  explicit RowSum(LocalColumns columns) : columns_(std::move(columns)), slots_(columns_.size()) {}

  void add(Index column, double value) {
    // A slot left from an earlier row points beyond the entries, or at another column.
    std::size_t& slot = slots_[columns_(column)];
    if (slot < entries_.size() && entries_[slot].column == column) {
      entries_[slot].value += value;
    } else {
      slot = entries_.size();
      entries_.push_back({column, value});
    }
  }

  void add(std::span<const Entry> row, double factor) {
    for (const Entry& entry : row) add(entry.column, factor * entry.value);
  }

  /// In the order of their first terms. Clear them to start the next row.
  [[nodiscard]] std::vector<Entry>& entries() { return entries_; }

 private:
  LocalColumns columns_;
  List<std::size_t> slots_;
  std::vector<Entry> entries_;
};

}  // namespace halogrid::algebraic
