#include "algebraic/ghosts.hpp"

#include <tuple>
#include <utility>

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

  entries = world_.all_to_all(entries, entry_counts);
  lengths = world_.all_to_all(lengths, sent_, received_);
  entries.insert(entries.begin(), {ground, 1});
  lengths.insert(lengths.begin(), 1);
  auto next = entries.begin();
  return {rows, SparseRows(std::ssize(lengths), 1, [&](Index row, std::vector<Entry>& page) {
            const auto first = std::exchange(next, next + lengths[static_cast<std::size_t>(row)]);
            page.insert(page.end(), first, next);
          })};
}

SparseRows transpose(const Communicator& world, const SparseRows& rows, Index first_row,
                     const RowPartition& columns) {
  const Range own = columns.rows(world.rank());
  std::vector<Mirrored> leaving;
  rows.for_each_outside(own, [&](Index row, const Entry& entry) {
    leaving.push_back({entry.column, {first_row + row, entry.value}});
  });
  std::ranges::sort(leaving, {}, [](const Mirrored& item) {
    return std::tuple(item.row, item.entry.column, item.entry.value);
  });
  const Counts sent = count_by_owner(columns, leaving, std::mem_fn(&Mirrored::row));
  const std::vector<Mirrored> arrived = world.all_to_all(leaving, sent);

  // The order of a row, and so every sum over it, must not depend on the partition.
  const auto from_later_ranks = std::ranges::partition_point(
      arrived, [&](const Mirrored& item) { return item.entry.column < first_row; });
  return SparseRows::collect(own.size(), rows.most_threads(), [&](Range some, const auto& add) {
    const auto add_arrived = [&](const Mirrored& item) {
      if (some.contains(item.row - own.begin)) add(item.row - own.begin, item.entry);
    };
    std::for_each(arrived.begin(), from_later_ranks, add_arrived);
    rows.for_each_in(some.shifted(own.begin), [&](Index row, const Entry& entry) {
      add(entry.column - own.begin, {first_row + row, entry.value});
    });
    std::for_each(from_later_ranks, arrived.end(), add_arrived);
  });
}

}  // namespace halogrid::algebraic
