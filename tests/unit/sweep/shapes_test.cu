#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "device/cuda_device.hpp"
#include "solver/jacobi_rules.hpp"
#include "sweep/cuda_kernel.cuh"

namespace halogrid::cuda {
namespace {

// The shared memory that a block may have.
constexpr int h100_bytes = 227 * 1024;
constexpr int a100_bytes = 163 * 1024;

template <class Rule>
int warps_on(int shared_bytes) {
  const PipelineShape shape =
      prefers_compact_shape<Rule>(shared_bytes) ? compact_shape<Rule>() : deep_shape<Rule>();
  return running_warps<Rule>(shape, shared_bytes);
}

template <class Rule>
class Shapes : public testing::Test {};
using Rules = testing::Types<EqualWeightsRule<float, false>, EqualWeightsRule<double, false>,
                             FieldWeightsRule<float, 1>, FieldWeightsRule<double, 1>,
                             FieldWeightsRule<float, 5>, FieldWeightsRule<double, 5>>;
TYPED_TEST_SUITE(Shapes, Rules);

TYPED_TEST(Shapes, AnH100RunsAllWarpsOfTheDeepShape) {
  EXPECT_FALSE(prefers_compact_shape<TypeParam>(h100_bytes));
  EXPECT_EQ(warps_on<TypeParam>(h100_bytes), deep_shape<TypeParam>().warps);
}

TYPED_TEST(Shapes, AnA100RunsAllWarpsOrThreeQuartersWithFiveFields) {
  const int quarters = TypeParam::field_count == 5 ? 3 : 4;
  EXPECT_EQ(prefers_compact_shape<TypeParam>(a100_bytes), TypeParam::field_count > 0);
  EXPECT_EQ(warps_on<TypeParam>(a100_bytes), warps_on<TypeParam>(h100_bytes) * quarters / 4);
}

/// One pass as deep as `Shape` allows, over random cells whose outermost ones are boundary values.
template <PipelineShape Shape, class Rule>
std::vector<typename Rule::Value> swept(Device& device, const PipelineLauncher<Rule>& launcher) {
  using T = typename Rule::Value;
  constexpr int depth = Shape.stages * Shape.levels;
  constexpr Index width = 1003;
  constexpr Index height = 777;
  constexpr Index pitch = 1016;
  constexpr Index size = (height + 3) * pitch;
  constexpr Index arrays = 2 + Rule::field_count;
  const Buffer<T> cells(device, arrays * size, Memory::host);
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): both passes get the same cells
  std::generate_n(cells.data(), arrays * size,
                  [&] { return std::uniform_real_distribution<T>(0, 0.5)(engine); });

  const auto origin = [&](Index array) { return cells.data() + array * size + 2 * pitch; };
  const Range rows{0, height};
  const Range columns{0, width};
  Pass<T> pass{{width, pitch, rows.grown(1), columns.grown(1), rows, columns, {rows, {}}, depth},
               origin(1),
               origin(0)};
  for (int f = 0; f < Rule::field_count; ++f) pass.fields[f] = origin(2 + f);
  const Rule rule{{0, 0.2, 0.3, 0.1, 0.4}, 0.1};
  launcher(rule, pass, native_stream(device, Stream::main), device.info().units);
  device.synchronize(Stream::main);
  return {cells.data(), cells.data() + size};
}

template <class Rule>
class CompactShape : public testing::Test {};
using CompactRules = testing::Types<FieldWeightsRule<float, 1>, FieldWeightsRule<double, 1>,
                                    FieldWeightsRule<float, 5>, FieldWeightsRule<double, 5>>;
TYPED_TEST_SUITE(CompactShape, CompactRules);

TYPED_TEST(CompactShape, GivesTheBitsOfTheDeepShape) {
  const std::vector<DeviceInfo> gpus = visible_gpus();
  if (gpus.empty()) GTEST_SKIP() << "there is no GPU";
  const std::unique_ptr<Device> device = open_device(gpus.front(), 1);
  if (shared_bytes_per_block(*device) < a100_bytes) GTEST_SKIP() << "too little shared memory";
  constexpr PipelineShape shape = compact_shape<TypeParam>();
  EXPECT_TRUE((swept<shape, TypeParam>(*device, {CompactTuning<TypeParam>{}, a100_bytes}) ==
               swept<shape, TypeParam>(*device, {DeepTuning<TypeParam>{}, a100_bytes})));
}

/// As it runs on a GPU that has no bulk copies.
template <class Rule>
struct PacketTuning : DeepTuning<Rule> {
  static constexpr PipelineShape shape = [] {
    PipelineShape deep = deep_shape<Rule>();
    deep.bulk_copies = false;
    return deep;
  }();
};

template <class Rule>
class Conveyors : public testing::Test {};
using BulkRules = testing::Types<EqualWeightsRule<double, false>, UniformWeightsRule<float, true>>;
TYPED_TEST_SUITE(Conveyors, BulkRules);

TYPED_TEST(Conveyors, GiveTheSameBits) {
  const std::vector<DeviceInfo> gpus = visible_gpus();
  if (gpus.empty()) GTEST_SKIP() << "there is no GPU";
  const std::unique_ptr<Device> device = open_device(gpus.front(), 1);
  const int bytes = shared_bytes_per_block(*device);
  constexpr PipelineShape shape = deep_shape<TypeParam>();
  EXPECT_TRUE((swept<shape, TypeParam>(*device, {PacketTuning<TypeParam>{}, bytes}) ==
               swept<shape, TypeParam>(*device, {DeepTuning<TypeParam>{}, bytes})));
}

}  // namespace
}  // namespace halogrid::cuda
