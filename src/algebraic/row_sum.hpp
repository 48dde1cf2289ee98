#pragma once

#include <algorithm>
#include <array>

#include "algebraic/sparse_rows.hpp"

namespace halogrid::algebraic {

/// Builds a row as a sum of multiples of other rows.
class RowSum {
 public:
  void add(Index column, double value) {
    // A slot left from an earlier row points beyond the entries, or at a column of another slot.
    std::uint32_t& slot = slots_[hash(column)];
    auto entry = entries_.end();
    if (slot < entries_.size() && hash(entries_[slot].column) == hash(column)) {
      entry = std::ranges::find(entries_.begin() + slot, entry, column, &Entry::column);
    } else {
      slot = static_cast<std::uint32_t>(entries_.size());
    }
    if (entry == entries_.end()) {
      entries_.push_back({column, value});
    } else {
      entry->value += value;
    }
  }

  void add(std::span<const Entry> row, double factor) {
    for (const Entry& entry : row) add(entry.column, factor * entry.value);
  }

  /// In the order of their first terms. Clear them to start the next row.
  [[nodiscard]] std::vector<Entry>& entries() { return entries_; }

 private:
  static constexpr unsigned hash_bits = 11;

  static std::size_t hash(Index column) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return static_cast<std::uint64_t>(column) * golden_ratio >> (64 - hash_bits);
  }

  /// The first entry with each hash.
  std::array<std::uint32_t, std::size_t{1} << hash_bits> slots_{};
  std::vector<Entry> entries_;
};

}  // namespace halogrid::algebraic
