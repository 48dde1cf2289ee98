#include "solve/sealed_regions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace halogrid {
namespace {

std::vector<Pin> own_pins(const FineSystem& system, const std::vector<Region>& regions) {
  std::vector<Pin> pins;
  for (const Region& region : regions) {
    const Index row = region.first_cell / system.shape.nx;
    if (system.rows.contains(row))
      pins.push_back({row - system.rows.begin, region.first_cell % system.shape.nx});
  }
  return pins;
}

}  // namespace

SealedRegions::SealedRegions(const TaskSpace& space, const FineSystem& system,
                             SingularRegions found)
    : executor_(space.executor),
      run_(space),
      system_(system),
      found_(std::move(found)),
      pins_(own_pins(system, found_.regions)),
      arena_(executor_.device, Arena::bytes_for<CellRun>(std::ssize(found_.runs)) +
                                   Arena::bytes_for<Pin>(std::ssize(pins_))),
      device_runs_(arena_.upload(found_.runs)),
      device_pins_(arena_.upload(pins_)),
      run_values_(executor_.device, std::ssize(found_.runs), Memory::host) {
  rescale({system.stencil.planes[point_at(0, 0)], system.stencil.pitch}, [&](std::size_t region) {
    return RunValues{found_.regions[region].has_free_level() ? 0.0 : 1.0, 0};
  });
}

void SealedRegions::pin(bool pinned) const {
  run_(SetPins{device_pins_, system_.stencil, pinned}, list_of(std::ssize(pins_)));
}

std::vector<RunValues> SealedRegions::sums(Plane<double> field) const {
  run_(SumRuns{device_runs_, field, run_values_.data()}, list_of(std::ssize(found_.runs)));
  executor_.synchronize();
  const auto add_up = [&](const auto& term) {
    std::vector<double> values(found_.regions.size());
    for (std::size_t i = 0; i < found_.runs.size(); ++i) {
      const std::size_t region = found_.runs[i].region;
      values[region] += term(region, run_values_.data()[i]);
    }
    executor_.world.sum_in_place(std::span(values).first(found_.shared));
    return values;
  };
  const std::vector<double> magnitudes =
      add_up([](std::size_t /*region*/, RunValues run) { return run[1]; });
  // The terms' leading digits add up exactly, which keeps the sums from depending on the partition.
  const auto leading = [&](std::size_t region, RunValues run) {
    const double large =
        magnitudes[region] > 0 ? std::ldexp(4.0, std::ilogb(magnitudes[region])) : 0;
    return run[0] + large - large;
  };
  const std::vector<double> heads = add_up(leading);
  const std::vector<double> tails =
      add_up([&](std::size_t region, RunValues run) { return run[0] - leading(region, run); });

  std::vector<RunValues> totals(heads.size());
  for (std::size_t i = 0; i < totals.size(); ++i) totals[i] = {heads[i] + tails[i], magnitudes[i]};
  return totals;
}

void SealedRegions::rescale(Plane<double> field,
                            const std::function<RunValues(std::size_t)>& map) const {
  for (std::size_t i = 0; i < found_.runs.size(); ++i)
    run_values_.data()[i] = map(found_.runs[i].region);
  run_(RescaleRuns{device_runs_, field, run_values_.data()}, list_of(std::ssize(found_.runs)));
}

void SealedRegions::remove_means(Plane<double> field, bool (Region::*applies)() const) const {
  const std::vector<RunValues> totals = sums(field);
  rescale(field, [&](std::size_t number) {
    const Region& region = found_.regions[number];
    return RunValues{
        1, (region.*applies)() ? -totals[number][0] / static_cast<double>(region.cells) : 0};
  });
}

std::optional<RegionSum> SealedRegions::find(
    Plane<double> field, const std::function<bool(const RegionSum&)>& test) const {
  std::optional<RegionSum> first;
  const auto consider = [&](const RegionSum& candidate) {
    if (!first || candidate.region.first_cell < first->region.first_cell) first = candidate;
  };
  const std::vector<RunValues> totals = sums(field);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const RegionSum candidate{found_.regions[i], totals[i][0], totals[i][1]};
    if (test(candidate)) consider(candidate);
  }
  for (const std::optional<RegionSum>& candidate : executor_.world.all_gather(first)) {
    if (candidate) consider(*candidate);
  }
  return first;
}

}  // namespace halogrid
