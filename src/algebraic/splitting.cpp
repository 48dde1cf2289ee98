#include "algebraic/splitting.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "device/scramble.hpp"

namespace halogrid::algebraic {
namespace {

constexpr double strong_share = 0.25;
/// A row whose leak is far above its couplings needs no coarse correction.
constexpr double leak_share = 0.1;

SparseRows strong_couplings(const SparseRows& couplings) {
  return couplings.derive([&](Index row, std::vector<Entry>& strong) {
    double strongest = 0;
    for (const auto& [column, value] : couplings[row])
      strongest = std::max(strongest, column == ground ? leak_share * value : value);
    for (const Entry& entry : couplings[row]) {
      if (entry.column != ground && entry.value > 0 && entry.value >= strong_share * strongest)
        strong.push_back(entry);
    }
  });
}

/// An unknown's claim to be kept while that is open, and afterwards one of these.
using Claim = std::uint64_t;
constexpr Claim lost = 0;
constexpr Claim won = 1;

/// The more rows depend on an unknown, the higher its claim. No two claims are equal.
Claim claim_of(Index number, std::size_t dependents) {
  constexpr Claim number_bits = 48;
  constexpr Claim random_bits = 10;
  constexpr std::size_t most_dependents = 62;
  const auto unique = static_cast<Claim>(number);
  const Claim rank = (std::min(dependents, most_dependents) + 1) << random_bits |
                     scramble(unique) >> (64 - random_bits);
  return rank << number_bits | unique;
}

List<Claim> settle_claims(const Communicator& world, const Splitting& splitting) {
  const LocalColumns& local = splitting.ghosts.local();
  List<Claim> claims(local.size(), lost);
  std::vector<Index> open;
  for (Index row = 0; row < splitting.strong.size(); ++row) {
    if (splitting.strong[row].empty()) continue;
    claims[row] = claim_of(local.own().begin + row, splitting.dependents[row].size());
    open.push_back(row);
  }

  List<Claim> verdicts(std::ssize(open));
  const auto judge_open = [&](const auto& verdict_on) {
    const auto for_each_open = [&](const auto& visit) {
      share_out(std::ssize(open), splitting.strong.most_threads(), [&](Range share) {
        for (Index i = share.begin; i < share.end; ++i)
          visit(open[static_cast<std::size_t>(i)], verdicts[i]);
      });
    };
    splitting.ghosts.refresh(claims);
    for_each_open([&](Index row, Claim& verdict) { verdict = verdict_on(row); });
    for_each_open([&](Index row, Claim verdict) { claims[row] = verdict; });
    std::erase_if(open, [&](Index row) { return claims[row] <= won; });
  };
  while (world.any(!open.empty())) {
    judge_open([&](Index row) {
      const auto beats = [&](const Entry& entry) {
        return claims[local(entry.column)] < claims[row];
      };
      const bool wins = std::ranges::all_of(splitting.strong[row], beats) &&
                        std::ranges::all_of(splitting.dependents[row], beats);
      return wins ? won : claims[row];
    });
    judge_open([&](Index row) {
      const auto has_won = [&](const Entry& entry) { return claims[local(entry.column)] == won; };
      return std::ranges::any_of(splitting.strong[row], has_won) ? lost : claims[row];
    });
  }
  return claims;
}

/// Sets the coarse numbers, and returns their partition.
RowPartition number_winners(const Communicator& world, Splitting& splitting) {
  const List<Claim> claims = settle_claims(world, splitting);
  const Index rows = splitting.strong.size();
  std::vector<Index> bounds = world.all_gather(
      Index{std::count(claims.values().begin(), claims.values().begin() + rows, won)});
  bounds.insert(bounds.begin(), 0);
  std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
  RowPartition partition(std::move(bounds));

  Index next = partition.rows(world.rank()).begin;
  for (Index row = 0; row < rows; ++row) {
    if (claims[row] == won) splitting.coarse_numbers[row] = next++;
  }
  splitting.ghosts.refresh(splitting.coarse_numbers);
  return partition;
}

}  // namespace

Splitting::Splitting(const Communicator& world, const Operator& fine)
    : strong(strong_couplings(fine.couplings)),
      dependents(transpose(world, strong, fine.partition.rows(world.rank()).begin, fine.partition)),
      ghosts(world, fine.partition, {&strong, &dependents}),
      coarse_numbers(ghosts.local().size(), dropped),
      coarse_partition(number_winners(world, *this)) {}

}  // namespace halogrid::algebraic
