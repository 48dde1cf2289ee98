#pragma once

#include "device/cuda_calls.hpp"
#include "sweep/kernel.hpp"
#include "sweep/pipeline.cuh"

namespace halogrid::cuda {

/// Fits one form of the sweep kernel to the device, and launches it.
template <SweepRule Rule, class Tuning>
class Launcher {
  using T = typename Rule::Value;
  static constexpr KernelShape shape = Tuning::shape;

 public:
  explicit Launcher(const Device& device)
      : shared_bytes_(attribute(device.info().ordinal, cudaDevAttrMaxSharedMemoryPerBlockOptin)) {
    // This also loads the kernel, which would otherwise happen during its first pass.
    check(cudaFuncSetAttribute(sweep_kernel<Rule, Tuning>,
                               cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes_),
          "cudaFuncSetAttribute");
  }

  void operator()(const Rule& rule, const Pass<T>& pass, cudaStream_t stream, int units) const {
    const int depth = pass.geometry.depth;
    const int stages = depth / shape.levels;
    const int pipeline_bytes = shape.pipeline_packets(stages, Rule::field_count) * packet_bytes;
    const int pipelines = std::min(shape.warps / stages, shared_bytes_ / pipeline_bytes);
    const int overlap = strip_overlap<T>(depth);
    const TileCosts costs{.strip_width = shape.row_packets() * Packet<T>::size - 2 * overlap,
                          .overlap = overlap,
                          .start_rows = 2 * depth + shape.value_ring_rows(stages),
                          .rim_row = 1.8};
    const Tiling tiling = plan_tiling(pass.geometry, costs, units * pipelines);
    sweep_kernel<Rule, Tuning><<<std::min(units, tiling.count()), pipelines * stages * warp_size,
                                 pipelines * pipeline_bytes, stream>>>(rule, pass, tiling);
    check(cudaGetLastError(), "launching a pass of sweeps");
  }

 private:
  int shared_bytes_;
};

template <SweepRule Rule>
struct Deep {
  static constexpr KernelShape shape = Rule::field_count == 0   ? KernelShape{3, 5, 4, 4, 2, 8}
                                       : Rule::field_count == 1 ? KernelShape{3, 5, 4, 4, 2, 8}
                                                                : KernelShape{1, 4, 3, 4, 1, 12};
};
template <SweepRule Rule>
struct Shallow {
  static constexpr KernelShape shape =
      Rule::field_count < 5 ? KernelShape{3, 1, 4, 4, 2, 8} : KernelShape{1, 1, 4, 2, 2, 8};
};

template <SweepRule Rule>
class Kernel final : public SweepKernel<typename Rule::Value> {
 public:
  Kernel(const Device& device, const Rule& rule)
      : device_(device), rule_(rule), deep_(device), shallow_(device) {}

  [[nodiscard]] PassDepths depths() const override {
    constexpr KernelShape deep = Deep<Rule>::shape;
    return {.step = deep.levels, .deepest = deep.levels * deep.stages};
  }

  void run(const Pass<typename Rule::Value>& pass, Stream stream, int units) override {
    if (pass.geometry.depth < depths().step) {
      shallow_(rule_, pass, native_stream(device_, stream), units);
    } else {
      deep_(rule_, pass, native_stream(device_, stream), units);
    }
  }

 private:
  const Device& device_;
  Rule rule_;
  Launcher<Rule, Deep<Rule>> deep_;
  Launcher<Rule, Shallow<Rule>> shallow_;
};

}  // namespace halogrid::cuda
