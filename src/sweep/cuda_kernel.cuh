#pragma once

#include "sweep/kernel.hpp"
#include "sweep/launchers.cuh"

namespace halogrid::cuda {

// The shapes that measure fastest on an H100. Depths of 20 divide the usual 100 sweeps per check.

template <SweepRule Rule>
constexpr PipelineShape deep_shape() {
  constexpr bool wide = sizeof(typename Rule::Value) == 8;
  // In the order packets, levels, stages, batch_rows, prefetch, warps.
  if (Rule::field_count > 1)
    return wide ? PipelineShape{1, 4, 3, 4, 1, 12} : PipelineShape{1, 5, 4, 5, 1, 8};
  if (Rule::field_count == 1) return {3, 5, 4, 5, 1, 8};
  // These few operations leave room for a third warp on each scheduler, which hides their latency.
  if (PairSumRule<Rule> && wide) return {3, 5, 4, 6, 2, 12};
  return {3, 5, 4, 4, 2, 8};
}

template <SweepRule Rule>
constexpr PatchShape patch_shape() {
  constexpr bool wide = sizeof(typename Rule::Value) == 8;
  // In the order packets, rows, warps.
  if (Rule::field_count > 1) return {1, 8, 8};
  if (Rule::field_count == 1) return {1, 12, 12};
  return wide ? PatchShape{2, 8, 12} : PatchShape{1, 8, 16};
}

template <SweepRule Rule>
struct DeepTuning {
  static constexpr double rim_row_cost = 1.7;
  static constexpr PipelineShape shape = deep_shape<Rule>();
};

/// For fewer sweeps than one stage of the deep kernel holds.
template <SweepRule Rule>
struct ShallowTuning {
  static constexpr double rim_row_cost = 1;
  static constexpr PipelineShape shape{.packets = Rule::field_count > 1 ? 1 : 3,
                                       .levels = 1,
                                       .stages = 4,
                                       .batch_rows = 4,
                                       .prefetch = 2,
                                       .warps = 8};
};

template <SweepRule Rule>
struct PatchTuning {
  /// Up to this share of a pass for each multiprocessor, patches beat pipelines.
  static constexpr Index most_cells_per_unit = Rule::field_count > 1 ? 4000 : 12000;
  static constexpr PatchShape shape = patch_shape<Rule>();
};

template <SweepRule Rule>
class Kernel final : public SweepKernel<typename Rule::Value> {
  using T = typename Rule::Value;

 public:
  Kernel(const Device& device, const Rule& rule)
      : device_(device), rule_(rule), deep_(device), shallow_(device), patches_(device) {}

  [[nodiscard]] PassDepths depths() const override {
    return {.step = DeepTuning<Rule>::shape.levels, .deepest = deep_.deepest()};
  }

  [[nodiscard]] Index units_across(const PassGeometry& geometry) const override {
    return geometry.depth < depths().step ? shallow_.units_across(geometry)
                                          : deep_.units_across(geometry);
  }

  void run(const Pass<T>& pass, Stream stream, int units) override {
    const PassGeometry& geometry = pass.geometry;
    const Index cells = geometry.width * (geometry.bands[0].size() + geometry.bands[1].size());
    cudaStream_t native = native_stream(device_, stream);
    // On a few units, as at the edges of a rank, throughput counts for more than latency.
    if (units == device_.info().units && cells <= units * PatchTuning<Rule>::most_cells_per_unit) {
      patches_(rule_, pass, native, units);
    } else if (geometry.depth < depths().step) {
      shallow_(rule_, pass, native, units);
    } else {
      deep_(rule_, pass, native, units);
    }
  }

 private:
  const Device& device_;
  Rule rule_;
  PipelineLauncher<Rule, DeepTuning<Rule>> deep_;
  PipelineLauncher<Rule, ShallowTuning<Rule>> shallow_;
  PatchLauncher<Rule, PatchTuning<Rule>> patches_;
};

}  // namespace halogrid::cuda
