#include "algebraic/ghosts.hpp"

#include <numeric>

namespace halogrid::algebraic {
namespace {

using Counts = Communicator::Counts;

template <class Items, class ColumnOf>
Counts count_by_owner(const RowPartition& owners, const Items& items, ColumnOf column_of) {
  Counts counts(static_cast<std::size_t>(owners.ranks()));
  for (const auto& item : items) ++counts[static_cast<std::size_t>(owners.owner(column_of(item)))];
  return counts;
}

/// An entry of the transpose.
struct Mirrored {
  Index row;
  Entry entry;
};

}  // namespace

Ghosts::Ghosts(const Communicator& world, const RowPartition& owners,
               std::initializer_list<const SparseRows*> users)
    : world_(world),
      local_(owners.rows(world.rank()), users),
      received_(count_by_owner(owners, local_.foreign(), std::identity{})),
      sent_(world.counts_to_receive(received_)),
      wanted_(world.all_to_all(std::vector(local_.foreign().begin(), local_.foreign().end()),
                               received_, sent_)) {
  for (Index& column : wanted_) column = local_(column);
}

ExtendedRows Ghosts::extend(const SparseRows& rows) const {
  std::vector<Index> lengths;
  std::vector<Entry> entries;
  Counts entry_counts;
  auto position = wanted_.begin();
  for (const std::size_t count : sent_) {
    const std::size_t before = entries.size();
    for (std::size_t i = 0; i < count; ++i) {
      const std::span<const Entry> row = rows[*position++];
      lengths.push_back(std::ssize(row));
      entries.insert(entries.end(), row.begin(), row.end());
    }
    entry_counts.push_back(entries.size() - before);
  }

  SparseRows outside{
      .starts = {0, 1},
      .entries = world_.all_to_all(entries, entry_counts, world_.counts_to_receive(entry_counts))};
  outside.entries.insert(outside.entries.begin(), {ground, 1});
  for (const Index length : world_.all_to_all(lengths, sent_, received_))
    outside.starts.push_back(outside.starts.back() + length);
  return {rows, std::move(outside)};
}

SparseRows transpose(const Communicator& world, const SparseRows& rows, Index first_row,
                     const RowPartition& columns) {
  const Range own = columns.rows(world.rank());
  const auto for_each_entry = [&](auto visit) {
    for (Index row = 0; row < rows.size(); ++row) {
      for (const auto& [column, value] : rows[row]) {
        if (column != ground) visit(Mirrored{column, {first_row + row, value}});
      }
    }
  };

  std::vector<Mirrored> leaving;
  for_each_entry([&](const Mirrored& item) {
    if (!own.contains(item.row)) leaving.push_back(item);
  });
  std::ranges::stable_sort(leaving, {}, &Mirrored::row);
  const Counts sent = count_by_owner(columns, leaving, std::mem_fn(&Mirrored::row));
  const std::vector<Mirrored> arrived =
      world.all_to_all(leaving, sent, world.counts_to_receive(sent));

  // The order of a row, and so every sum over it, must not depend on the partition.
  const auto in_order = [&](auto visit) {
    const auto from_later_ranks = std::ranges::partition_point(
        arrived, [&](const Mirrored& item) { return item.entry.column < first_row; });
    std::for_each(arrived.begin(), from_later_ranks, visit);
    for_each_entry([&](const Mirrored& item) {
      if (own.contains(item.row)) visit(item);
    });
    std::for_each(from_later_ranks, arrived.end(), visit);
  };
  SparseRows result{.starts = std::vector<Index>(static_cast<std::size_t>(own.size() + 1)),
                    .entries = {}};
  const auto next_in = [&](Index row) -> Index& {
    return result.starts.data()[row - own.begin + 1];
  };
  in_order([&](const Mirrored& item) { ++next_in(item.row); });
  result.entries.resize(std::reduce(result.starts.begin(), result.starts.end(), std::size_t{0}));
  std::exclusive_scan(result.starts.begin(), result.starts.end(), result.starts.begin(), Index{0});
  in_order([&](const Mirrored& item) { result.entries.data()[next_in(item.row)++] = item.entry; });
  return result;
}

}  // namespace halogrid::algebraic
