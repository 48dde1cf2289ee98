#pragma once

#include <algorithm>

#include "device/cuda_launch.cuh"
#include "sweep/patch.cuh"
#include "sweep/pipeline.cuh"

// Each launcher fits one form of a kernel to the device and to the pass.

namespace halogrid::cuda {

/// Lets `kernel` use all of a multiprocessor's shared memory, and returns how much that is. This
/// also loads the kernel, which would otherwise happen during its first pass.
template <class Function>
int grant_shared_memory(const Device& device, Function kernel) {
  const int bytes = attribute(device.info().ordinal, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "cudaFuncSetAttribute");
  return bytes;
}

template <class T>
int strip_width(int packets, int depth) {
  return packets * warp_size * Packet<T>::size - 2 * strip_overlap<T>(depth);
}

template <SweepRule Rule, class Tuning>
class PipelineLauncher {
  using T = typename Rule::Value;
  static constexpr PipelineShape shape = Tuning::shape;

 public:
  explicit PipelineLauncher(const Device& device)
      : shared_bytes_(grant_shared_memory(device, pipeline_kernel<Rule, Tuning>)) {}

  /// The deepest pass whose rings fit into this device's shared memory.
  [[nodiscard]] int deepest() const {
    int stages = shape.stages;
    while (pipeline_bytes(stages) > shared_bytes_) --stages;
    return stages * shape.levels;
  }

  [[nodiscard]] Index units_across(const PassGeometry& geometry) const {
    // Rim strips, of which there are up to three, are cut in two.
    const Index tiles = ceil_div(geometry.width, strip_width<T>(shape.packets, geometry.depth)) + 3;
    return ceil_div(tiles, pipelines_for(geometry.depth / shape.levels));
  }

  void operator()(const Rule& rule, const Pass<T>& pass, cudaStream_t stream, int units) const {
    const int depth = pass.geometry.depth;
    const int stages = depth / shape.levels;
    const int pipelines = pipelines_for(stages);
    const TileCosts costs{.strip_width = strip_width<T>(shape.packets, depth),
                          .overlap = strip_overlap<T>(depth),
                          .start_rows = 2 * depth + shape.value_ring_rows(stages),
                          .rim_row = Tuning::rim_row_cost};
    const Tiling tiling = plan_tiling(pass.geometry, costs, units * pipelines);
    launch(pipeline_kernel<Rule, Tuning>,
           {.blocks = std::min(units, tiling.count()),
            .threads = pipelines * stages * warp_size,
            .shared_bytes = pipelines * pipeline_bytes(stages),
            .stream = stream},
           rule, pass, tiling);
  }

 private:
  static int pipeline_bytes(int stages) {
    return shape.shared_packets(stages, Rule::field_count) * packet_bytes;
  }

  [[nodiscard]] int pipelines_for(int stages) const {
    return std::min(shape.warps / stages, shared_bytes_ / pipeline_bytes(stages));
  }

  int shared_bytes_;
};

template <SweepRule Rule, class Tuning>
class PatchLauncher {
  using T = typename Rule::Value;
  static constexpr PatchShape shape = Tuning::shape;

 public:
  explicit PatchLauncher(const Device& device) {
    grant_shared_memory(device, patch_kernel<Rule, Tuning>);
  }

  void operator()(const Rule& rule, const Pass<T>& pass, cudaStream_t stream, int units) const {
    const int depth = pass.geometry.depth;
    const auto tiling_for = [&](int warps) {
      return even_tiling(pass.geometry, strip_width<T>(shape.packets, depth),
                         warps * shape.rows - 2 * depth);
    };
    // A multiprocessor runs four warps side by side, and loading a patch costs about one more turn.
    const auto time_for = [&](int warps) {
      return ceil_div(tiling_for(warps).count(), units) * (warps / 4 + 1);
    };
    int best = shape.warps;
    for (int warps = best - 4; warps * shape.rows > 2 * depth; warps -= 4) {
      if (time_for(warps) < time_for(best)) best = warps;
    }
    const Tiling tiling = tiling_for(best);
    launch(patch_kernel<Rule, Tuning>,
           {.blocks = std::min(units, tiling.count()),
            .threads = best * warp_size,
            .shared_bytes = shape.shared_packets(best) * packet_bytes,
            .stream = stream},
           rule, pass, tiling);
  }
};

}  // namespace halogrid::cuda
