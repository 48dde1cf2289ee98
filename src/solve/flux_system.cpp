#include "solve/flux_system.hpp"

#include <algorithm>
#include <cmath>

#include "problem/sides.hpp"

namespace halogrid {
namespace {

/// Loose enough for sources that were saved in single precision.
constexpr double balance_tolerance = 1e-6;

}  // namespace

FluxSystem::FluxSystem(const TaskSpace& space, const Subgrid& grid, LoadedSystem& loaded,
                       const Scales& scales)
    : run_(space), grid_(grid), loaded_(loaded), scales_(scales) {
  const Executor& executor = space.executor;
  const Block cells = grid.local_cells();
  const ToFluxForm::Tally given =
      run_.tally(ToFluxForm{{view()}, scales.rows, loaded.start_level}, cells);
  rhs_norm_ = std::sqrt(given.rhs_squares) / stored(1);
  if (given.fixed_cells > 0 && !view().is_material) {
    loaded.x.halo.update();
    update_halo(executor, grid, loaded.residual);
    run_(EliminateFixedCells{{view()}}, cells);
  }
  update_halos(executor, grid, loaded.coefficients);

  character_ = run_.tally(Characterise{{view()}}, cells);
  if (!character_.has(Character::asymmetric)) {
    loaded.view.stencil.mirror();
    while (std::ssize(loaded.coefficients) > StencilForm{.symmetric = true}.plane_count())
      loaded.coefficients.pop_back();
  }
  if (has_walls() || Region{.flags = static_cast<std::uint8_t>(character_.flags)}.singular())
    find_regions(space);
}

void FluxSystem::find_regions(const TaskSpace& space) {
  const Executor& executor = space.executor;
  RegionFinder finder(grid_);
  const Field<std::uint8_t> flags(executor.device, grid_);
  run_(FlagCells{{view()}, flags.plane()}, grid_.local_cells());
  const Buffer<std::uint8_t> host(executor.device, slab_cells, Memory::host);
  for_each_slab(grid_.local_cells(), [&](const Block& block) {
    flags.download({block.rows.shifted(grid_.global_rows().begin), block.columns}, host.data());
    executor.device.synchronize(Stream::main);
    finder.add(block, {host.data(), static_cast<std::size_t>(block.cells())});
  });
  FoundRegions found = finder.finish(executor.world);
  is_divided_ = found.driven_count > 1;

  // Rounded coefficients can make a pocket indefinite, but an idle one need not be solved at all.
  const Arena arena(executor.device, Arena::bytes_for<CellRun>(std::ssize(found.idle_runs)));
  Runner<RegionTasks>{space}(ClearRuns{arena.upload(found.idle_runs), view().stencil, view().x},
                             list_of(std::ssize(found.idle_runs)));
  executor.device.synchronize(Stream::main);

  if (executor.world.any(!found.singular.regions.empty())) {
    sealed_.emplace(space, view(), std::move(found.singular));
    sealed_->pin(true);
  }
  update_halos(executor, grid_, loaded_.coefficients);
}

double FluxSystem::weakest_coupling() const {
  Magnitudes all = character_.along_x;
  all.merge(character_.along_y);
  // Rounding hides a flow through anything weaker.
  return std::max(all.least, 1e-14 * all.greatest) / scales_.rows;
}

double FluxSystem::contrast() const {
  const auto& [x, y] = std::tie(character_.along_x, character_.along_y);
  return std::max({x.greatest / x.least, y.greatest / y.least,
                   character_.greatest_leak / std::max(x.greatest, y.greatest)});
}

Reading FluxSystem::measure() {
  if (sealed_) {
    sealed_->center_solution();
    sealed_->pin(false);
  }
  loaded_.x.halo.update();
  const FindTrueResidual::Tally tally = run_.tally(FindTrueResidual{{view()}}, grid_.local_cells());
  if (sealed_) sealed_->pin(true);
  inflows_ = loaded_.given_inflows;
  if (view().is_material) add_inflows(SumSideFlows<double>{view(), view().x, false}, 1);

  Reading reading = reading_of(tally.residual);
  if (is_divided_) reading.largest_jump = tally.largest_jump;
  reading.rounding =
      2 * std::numeric_limits<double>::epsilon() * std::sqrt(tally.term_squares) / stored(1);
  return reading;
}

void FluxSystem::project_residual() const {
  if (sealed_) sealed_->project_residual();
}

Reading FluxSystem::reading_of(const ResidualTally& tally) const {
  Reading reading{
      .norm = std::sqrt(tally.squares) / stored(1),
      .magnitudes = tally.magnitudes / stored(1),
      .pinned = sealed_ ? std::abs(tally.sum) / stored(1) : 0,
      .range = std::max(tally.highest - tally.lowest, 0.0),
      .level = tally.lowest > tally.highest ? 0 : std::max(-tally.lowest, tally.highest),
      .inflows = inflows_};
  for (const Term side : neighbour_terms) {
    if (loaded_.has_fixed_faces[side] || (view().is_material && is_periodic(grid_.shape, side)))
      reading.least_inflow = std::min(reading.least_inflow, std::abs(inflows_[side]));
  }
  return reading;
}

std::optional<RegionSum> FluxSystem::unbalanced_sources() const {
  if (!sealed_) return std::nullopt;
  std::optional<RegionSum> found = sealed_->find(view().rhs, [](const RegionSum& sources) {
    return sources.region.conserves() &&
           std::abs(sources.sum) > balance_tolerance * sources.magnitudes;
  });
  if (found) found->sum /= scales_.rows;
  return found;
}

std::optional<RegionSum> FluxSystem::trapped_residual(const Reading& last) const {
  if (!sealed_) return std::nullopt;
  std::optional<RegionSum> found = sealed_->find(view().residual, [&](const RegionSum& residual) {
    // It is spread evenly where it was projected out, and else lies in the pinned cell.
    const double cells =
        residual.region.conserves() ? static_cast<double>(residual.region.cells) : 1;
    return std::abs(residual.sum) / std::sqrt(cells) >
           stored(std::max(last.norm / 10, last.rounding));
  });
  if (found) found->sum /= stored(1);
  return found;
}

}  // namespace halogrid
