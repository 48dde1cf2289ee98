#include "algebraic/coarse_level.hpp"

#include <algorithm>
#include <utility>

#include "algebraic/row_sum.hpp"

namespace halogrid::algebraic {
namespace {

constexpr std::size_t most_weights = 4;
constexpr double least_weight_share = 0.05;
constexpr Index least_rows_per_rank = 2048;

double sum_of(std::span<const Entry> row) {
  double sum = 0;
  for (const Entry& entry : row) sum += entry.value;
  return sum;
}

double value_in(std::span<const Entry> row, Index column) {
  const auto entry = std::ranges::find(row, column, &Entry::column);
  return entry == row.end() ? 0 : entry->value;
}

/// Each row's strong couplings to kept unknowns, by their coarse numbers.
SparseRows couplings_to_kept(const Splitting& splitting) {
  return splitting.strong.derive([&](Index row, std::vector<Entry>& entries) {
    for (const auto& [column, value] : splitting.strong[row]) {
      const Index number = splitting.coarse_numbers[splitting.ghosts.local()(column)];
      if (number != Splitting::dropped) entries.push_back({number, value});
    }
  });
}

/// Turns the largest pulls into weights, which share with the leak as all the pulls would.
void add_weights(std::vector<Entry>& pulls, double leak, std::vector<Entry>& weights) {
  const double all = sum_of(pulls);
  std::ranges::sort(pulls, [](const Entry& a, const Entry& b) {
    return std::pair(b.value, a.column) < std::pair(a.value, b.column);
  });
  while (pulls.size() > most_weights ||
         (!pulls.empty() && pulls.back().value < least_weight_share * pulls.front().value))
    pulls.pop_back();
  const double kept = sum_of(pulls);
  for (const auto& [column, value] : pulls)
    weights.push_back({column, value / kept * (all / (all + leak))});
  if (leak > 0) weights.push_back({ground, leak / (all + leak)});
}

/// A dropped neighbour passes its coupling on to its own kept neighbours: the extended+i
/// interpolation in the form of Li, Sjogreen and Yang (SIAM J. Sci. Comput. 43, 2021).
SparseRows interpolate(const Operator& fine, const Splitting& splitting) {
  const SparseRows to_kept = couplings_to_kept(splitting);
  const ExtendedRows onward = splitting.ghosts.extend(to_kept);
  return to_kept.derive([&, pulls = RowSum()](Index row, std::vector<Entry>& weights) mutable {
    if (const Index number = splitting.coarse_numbers[row]; number != Splitting::dropped) {
      weights.push_back({number, 1});
      return;
    }
    pulls.entries().clear();
    pulls.add(to_kept[row], 1);
    for (const auto& [column, value] : splitting.strong[row]) {
      const Index neighbour = splitting.ghosts.local()(column);
      if (splitting.coarse_numbers[neighbour] != Splitting::dropped) continue;
      const double back = value_in(splitting.dependents[row], column);
      pulls.add(onward[neighbour], value / (sum_of(onward[neighbour]) + back));
    }
    const double leak = std::max(value_in(fine.couplings[row], ground), 0.0);
    add_weights(pulls.entries(), pulls.entries().empty() ? 1 : leak, weights);
  });
}

/// Collective. `left` times `right`, whose rows `inner` deals out. For each row, `finish(row, sum,
/// result)` moves the sum's entries to the result.
template <class Finish>
SparseRows multiply(const Communicator& world, const SparseRows& left, const RowPartition& inner,
                    const SparseRows& right, Finish finish) {
  const Ghosts ghosts(world, inner, {&left});
  const ExtendedRows factors = ghosts.extend(right);
  return left.derive([&, sum = RowSum()](Index row, std::vector<Entry>& entries) mutable {
    sum.entries().clear();
    for (const auto& [column, value] : left[row]) sum.add(factors[ghosts.local()(column)], value);
    finish(row, sum, entries);
  });
}

}  // namespace

CoarseLevel coarsen(const Communicator& world, const Operator& fine) {
  auto [interpolation, natural] = [&] {
    const Splitting splitting(world, fine);
    return std::pair(interpolate(fine, splitting), splitting.coarse_partition);
  }();
  RowPartition partition = natural.total() < least_rows_per_rank * natural.holders()
                               ? natural.gathered(natural.total() / (4 * least_rows_per_rank))
                               : natural;
  const Range own = partition.rows(world.rank());
  const SparseRows& weights = interpolation;

  // Minus A P, whose signs are those of couplings.
  const SparseRows product =
      multiply(world, fine.couplings, fine.partition, weights,
               [&](Index row, RowSum& sum, std::vector<Entry>& entries) {
                 sum.add(weights[row], -sum_of(fine.couplings[row]));
                 entries.insert(entries.end(), sum.entries().begin(), sum.entries().end());
               });
  SparseRows restriction =
      transpose(world, weights, fine.partition.rows(world.rank()).begin, partition);
  SparseRows couplings = multiply(
      world, restriction, fine.partition, product,
      [&](Index row, RowSum& sum, std::vector<Entry>& entries) {
        std::ranges::copy_if(sum.entries(), std::back_inserter(entries), [&](const Entry& entry) {
          return entry.column != own.begin + row && entry.value != 0;
        });
      });
  return {std::move(interpolation),
          std::move(restriction),
          {std::move(partition), std::move(couplings)}};
}

}  // namespace halogrid::algebraic
