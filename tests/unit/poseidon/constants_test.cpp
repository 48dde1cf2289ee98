#include "poseidon/constants.hpp"

#include <gtest/gtest.h>

namespace halogrid::poseidon {
namespace {

struct Checkpoint {
  std::size_t arity;
  std::size_t round;
  std::size_t element;
  Uint256 value;
};

constexpr std::array<Checkpoint, 8> checkpoints{{
    {2, 0, 0,
     Uint256::of(0x669f064bfa3ae17a, 0x23bd51861dbb4a24, 0x501eac92a2758b36, 0xa7320a009d6ed3d8)},
    {2, 62, 2,
     Uint256::of(0x60dfbfa5d5dd0635, 0x1a917a05466e5884, 0xed12e38ec24d5bb8, 0x0be0abe065395e5c)},
    {4, 0, 0,
     Uint256::of(0x45c919736a0e5f2e, 0xf32c4c7d0a338eb1, 0xfed3d9e317b75809, 0x21072285c7e215ca)},
    {4, 63, 4,
     Uint256::of(0x34e974d8cb3be281, 0x8f7a6a121a5c6057, 0xed5037226d29e56d, 0x20a5ff71a4bec6eb)},
    {8, 0, 0,
     Uint256::of(0x6ce90d12c4045fe0, 0x8c3caddb776dd84a, 0xc52b4ae7e48cd494, 0x43984154f2f4c2f9)},
    {8, 64, 8,
     Uint256::of(0x3b3a75eb91b0f723, 0xbcc4ab7e449e4a01, 0x1b8960063efe7467, 0x0c05e545519d9a8c)},
    {11, 0, 0,
     Uint256::of(0x1f6c9576e648b504, 0x7399bfc5f38902e0, 0xd506f18e0f3ab77d, 0xe6de096bd089bce4)},
    {11, 64, 11,
     Uint256::of(0x4543ca937ff30a73, 0xdb73c95cf11b2f64, 0x1c744cc5d6a08d19, 0x7c29ea4e2aab6a16)},
}};

TEST(RoundConstants, BeginAndEndAsFilecoinsDo) {
  for (const auto& [arity, round, element, value] : checkpoints) {
    const Instance instance{arity};
    EXPECT_EQ(round_constants(instance).at(round * instance.width() + element).value, value);
  }
}

TEST(MixingMatrix, StartsWithTheInverseOfTheWidth) {
  EXPECT_EQ(
      Scalar::of(Instance{11}.denominator(0, 0)).inverse().value,
      Uint256::of(0x6a44840c3b7b082c, 0xd99fb0b208d45b5a, 0x376dd6581553d454, 0x6aaaaaa9c0000001));
}

}  // namespace
}  // namespace halogrid::poseidon
