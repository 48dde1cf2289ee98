#include "algebraic/hierarchy.hpp"

#include <cmath>

namespace halogrid::algebraic {
namespace {

/// A level that keeps more than this is not worth its cost.
constexpr double largest_kept_share = 0.9;

List<double> inverse_diagonals(const SparseRows& couplings) {
  List<double> inverses(couplings.size());
  share_out(couplings.size(), couplings.most_threads(), [&](Range share) {
    for (Index row = share.begin; row < share.end; ++row) {
      double diagonal = 0;
      double magnitudes = 0;
      for (const auto& [column, value] : couplings[row]) {
        diagonal += value;
        if (column != ground) magnitudes += std::abs(value);
      }
      inverses[row] = inverse_diagonal(diagonal, magnitudes);
    }
  });
  return inverses;
}

}  // namespace

Hierarchy::Level::Level(const TaskSpace& space, const Operator& source)
    : rows(list_of(source.couplings.size())),
      couplings(space, source.couplings, source.partition),
      vectors(space.executor.device, 4 * Arena::bytes_for<double>(rows.cells())),
      x(vectors.take<double>(rows.cells())),
      spare(vectors.take<double>(rows.cells())) {
  const List<double> inverses = inverse_diagonals(source.couplings);
  system = {couplings.view(), vectors.upload(inverses.values()),
            vectors.take<double>(rows.cells())};
  space.executor.device.synchronize(Stream::main);
}

void Hierarchy::require_room(const TaskSpace& space, Index rows) {
  // Upper estimates for each row.
  constexpr Index device_bytes = 450;
  constexpr Index host_bytes = 700;
  space.budget.require(rows * device_bytes, rows * host_bytes);
  // Local columns have 32 bits, and must count the ghosts too.
  if (space.executor.world.any(rows > std::numeric_limits<std::int32_t>::max() / 2))
    throw OverBudget();
}

Hierarchy::Hierarchy(const TaskSpace& space, Operator finest, JacobiWeights weights)
    : run_(space), weights_(weights) {
  for (Operator fine = std::move(finest);;) {
    levels_.emplace_back(space, fine);
    CoarseLevel next = coarsen(space.executor.world, fine);
    const auto kept = static_cast<double>(next.coarse.partition.total());
    if (kept == 0 || kept > largest_kept_share * static_cast<double>(fine.partition.total())) break;
    transfers_.push_back({DeviceMatrix(space, next.restriction, fine.partition),
                          DeviceMatrix(space, next.interpolation, next.coarse.partition)});
    fine = std::move(next.coarse);
  }
  // A rank that is still building is slow, not dead: wait for it without a deadline.
  space.executor.world.barrier();
}

const double* Hierarchy::cycle_from(std::size_t number) const {
  const Level& level = levels_[number];
  const auto sweep = [&](double weight, const double* from, double* to) {
    level.couplings.fetch_ghosts(from);
    run_(Sweep{level.system, weight, from, to}, level.rows);
  };

  sweep(weights_.second, level.spare, level.x);
  if (number < transfers_.size()) {
    const auto& [restriction, interpolation] = transfers_[number];
    const Level& coarse = levels_[number + 1];
    level.couplings.fetch_ghosts(level.x);
    run_(FindResidual{level.system, level.x, level.spare}, level.rows);
    restriction.fetch_ghosts(level.spare);
    run_(Restrict{restriction.view(), level.spare, opening_of(coarse)}, coarse.rows);
    const double* correction = cycle_from(number + 1);
    interpolation.fetch_ghosts(correction);
    run_(Interpolate{interpolation.view(), correction, level.x}, level.rows);
  }
  sweep(weights_.second, level.x, level.spare);
  sweep(weights_.first, level.spare, level.x);
  return level.x;
}

}  // namespace halogrid::algebraic
