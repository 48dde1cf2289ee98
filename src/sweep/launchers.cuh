#pragma once

#include <algorithm>

#include "device/cuda_launch.cuh"
#include "sweep/patch.cuh"
#include "sweep/pipeline.cuh"

// Each launcher fits one form of a kernel to the device and to the pass.

namespace halogrid::cuda {

template <SweepRule Rule>
using KernelFunction = void (*)(Rule, Pass<typename Rule::Value>, Tiling);

inline int shared_bytes_per_block(const Device& device) {
  return attribute(device.info().ordinal, cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

/// This also loads the kernel, which would otherwise happen during its first pass.
template <class Function>
void grant_shared_memory(Function kernel, int bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "cudaFuncSetAttribute");
}

template <class T>
int strip_width(int packets, int depth) {
  return packets * warp_size * Packet<T>::size - 2 * strip_overlap<T>(depth);
}

template <SweepRule Rule>
class PipelineLauncher {
  using T = typename Rule::Value;

 public:
  /// A block may use `shared_bytes`.
  template <class Tuning>
  PipelineLauncher(Tuning /*tuning*/, int shared_bytes)
      : kernel_(pipeline_kernel<Rule, Tuning>),
        shape_(Tuning::shape),
        rim_row_cost_(Tuning::rim_row_cost),
        shared_bytes_(shared_bytes) {
    grant_shared_memory(kernel_, shared_bytes);
  }

  /// Up to the deepest pass whose rings fit into the shared memory.
  [[nodiscard]] PassDepths depths() const {
    int stages = shape_.stages;
    while (pipelines_for(stages) == 0) --stages;
    return {.step = shape_.levels, .deepest = stages * shape_.levels};
  }

  /// See `UnitCounts::across`.
  [[nodiscard]] Index units_across(const PassGeometry& geometry) const {
    // Rim strips, of which there are up to three, are cut in two.
    const Index tiles =
        ceil_div(geometry.width, strip_width<T>(shape_.packets, geometry.depth)) + 3;
    return ceil_div(tiles, pipelines_for(geometry.depth / shape_.levels));
  }

  void operator()(const Rule& rule, const Pass<T>& pass, cudaStream_t stream, int units) const {
    const int depth = pass.geometry.depth;
    const int stages = depth / shape_.levels;
    const int pipelines = pipelines_for(stages);
    const TileCosts costs{.strip_width = strip_width<T>(shape_.packets, depth),
                          .overlap = strip_overlap<T>(depth),
                          .start_rows = 2 * depth + shape_.value_ring_rows(stages),
                          .rim_row = rim_row_cost_};
    const Tiling tiling = plan_tiling(pass.geometry, costs, units * pipelines);
    launch(kernel_,
           {.blocks = std::min(units, tiling.count()),
            .threads = pipelines * stages * warp_size,
            .shared_bytes =
                pipelines * shape_.shared_packets(stages, Rule::field_count) * packet_bytes,
            .stream = stream},
           rule, pass, tiling);
  }

 private:
  [[nodiscard]] int pipelines_for(int stages) const {
    return shape_.pipelines(stages, Rule::field_count, shared_bytes_);
  }

  KernelFunction<Rule> kernel_;
  PipelineShape shape_;
  double rim_row_cost_;
  int shared_bytes_;
};

template <SweepRule Rule>
class PatchLauncher {
  using T = typename Rule::Value;

 public:
  template <class Tuning>
  explicit PatchLauncher(Tuning /*tuning*/)
      : kernel_(patch_kernel<Rule, Tuning>), shape_(Tuning::shape) {
    grant_shared_memory(kernel_, shape_.shared_packets(shape_.warps) * packet_bytes);
  }

  /// Whether one patch for each unit covers the pass.
  [[nodiscard]] bool fits_at_once(const PassGeometry& geometry, int units) const {
    return tiling_for(geometry, shape_.warps).count() <= units;
  }

  void operator()(const Rule& rule, const Pass<T>& pass, cudaStream_t stream, int units) const {
    // A multiprocessor runs four warps side by side, and loading a patch costs about one more turn.
    const auto time_for = [&](int warps) {
      return ceil_div(tiling_for(pass.geometry, warps).count(), units) * (warps / 4 + 1);
    };
    int best = shape_.warps;
    for (int warps = best - 4; warps * shape_.rows > 2 * pass.geometry.depth; warps -= 4) {
      if (time_for(warps) < time_for(best)) best = warps;
    }
    const Tiling tiling = tiling_for(pass.geometry, best);
    launch(kernel_,
           {.blocks = std::min(units, tiling.count()),
            .threads = best * warp_size,
            .shared_bytes = shape_.shared_packets(best) * packet_bytes,
            .stream = stream},
           rule, pass, tiling);
  }

 private:
  [[nodiscard]] Tiling tiling_for(const PassGeometry& geometry, int warps) const {
    return even_tiling(geometry, strip_width<T>(shape_.packets, geometry.depth),
                       warps * shape_.rows - 2 * geometry.depth);
  }

  KernelFunction<Rule> kernel_;
  PatchShape shape_;
};

}  // namespace halogrid::cuda
