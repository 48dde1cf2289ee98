#pragma once

#include <optional>

#include "sweep/kernel.hpp"
#include "sweep/launchers.cuh"

namespace halogrid::cuda {

template <SweepRule Rule>
struct DeepTuning {
  static constexpr double rim_row_cost = 1.1;
  static constexpr PipelineShape shape = deep_shape<Rule>();
};

template <SweepRule Rule>
struct CompactTuning : DeepTuning<Rule> {
  static constexpr PipelineShape shape = compact_shape<Rule>();
};

template <SweepRule Rule>
struct ShallowTuning {
  static constexpr double rim_row_cost = 1;
  static constexpr PipelineShape shape = shallow_shape<Rule>();
};

template <SweepRule Rule>
struct SmallPatchTuning {
  /// Up to this share of a pass for each multiprocessor, small patches are fastest.
  static constexpr Index most_cells_per_unit = Rule::field_count > 1 ? 4000 : 12000;
  static constexpr PatchShape shape = small_patch_shape<Rule>();
};

struct LargePatchTuning {
  static constexpr PatchShape shape = large_patch_shape;
};

template <SweepRule Rule>
class Kernel final : public SweepKernel<typename Rule::Value> {
  using T = typename Rule::Value;

 public:
  Kernel(const Device& device, const Rule& rule)
      : device_(device),
        rule_(rule),
        deep_(deep_launcher(shared_bytes_per_block(device))),
        shallow_(ShallowTuning<Rule>{}, shared_bytes_per_block(device)),
        small_patches_(SmallPatchTuning<Rule>{}) {
    if constexpr (suits_large_patches<Rule>) large_patches_.emplace(LargePatchTuning{});
  }

  [[nodiscard]] PassDepths depths() const override { return deep_.depths(); }

  [[nodiscard]] PassSchedule schedule(const PassGeometry& geometry, Index height,
                                      int exchange_units) const override {
    return overlap_exchange(height, geometry.depth,
                            {.device = device_.info().units,
                             .exchange = exchange_units,
                             .across = pipelines_for(geometry).units_across(geometry)});
  }

  void run(const Pass<T>& pass, Stream stream, int units) override {
    cudaStream_t native = native_stream(device_, stream);
    if (const PatchLauncher<Rule>* patches = patches_for(pass.geometry, units)) {
      (*patches)(rule_, pass, native, units);
    } else {
      pipelines_for(pass.geometry)(rule_, pass, native, units);
    }
  }

 private:
  static PipelineLauncher<Rule> deep_launcher(int shared_bytes) {
    if constexpr (Rule::field_count > 0) {
      if (prefers_compact_shape<Rule>(shared_bytes)) return {CompactTuning<Rule>{}, shared_bytes};
    }
    return {DeepTuning<Rule>{}, shared_bytes};
  }

  [[nodiscard]] const PipelineLauncher<Rule>& pipelines_for(const PassGeometry& geometry) const {
    return geometry.depth < depths().step ? shallow_ : deep_;
  }

  /// Null where pipelines are faster.
  [[nodiscard]] const PatchLauncher<Rule>* patches_for(const PassGeometry& geometry,
                                                       int units) const {
    // On a few units, as at the edges of a rank, throughput counts for more than latency.
    if (units < device_.info().units) return nullptr;
    const Index cells = geometry.width * (geometry.bands[0].size() + geometry.bands[1].size());
    if (cells <= units * SmallPatchTuning<Rule>::most_cells_per_unit) return &small_patches_;
    if (large_patches_ && large_patches_->fits_at_once(geometry, units)) return &*large_patches_;
    return nullptr;
  }

  const Device& device_;
  Rule rule_;
  PipelineLauncher<Rule> deep_;
  PipelineLauncher<Rule> shallow_;
  PatchLauncher<Rule> small_patches_;
  std::optional<PatchLauncher<Rule>> large_patches_;
};

}  // namespace halogrid::cuda
