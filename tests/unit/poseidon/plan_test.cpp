#include "poseidon/plan.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid::poseidon {
namespace {

DeviceInfo h100() {
  DeviceInfo device;
  device.is_gpu = true;
  device.units = 132;
  return device;
}

RC_GTEST_PROP(PoseidonPlan, RanksOwnWholeSubtreesInEvenShares, ()) {
  const Index arity = *rc::gen::element<Index>(2, 4, 8, 11);
  const Index hashes = largest_power(arity, Index{1} << *rc::gen::inRange(0, 41));
  const int ranks = *rc::gen::inRange(1, 100);
  Index next = 0;
  for (int rank = 0; rank < ranks; ++rank) {
    const Plan plan({.arity = 11, .hashes = hashes, .tree_arity = arity}, rank, ranks, h100(),
                    Index{1} << 40);
    RC_ASSERT(plan.own.begin == next);
    RC_ASSERT(plan.own.size() % plan.subtree_leaves == 0);
    RC_ASSERT(plan.own.size() <= 1 + hashes / ranks * 51 / 50);
    RC_ASSERT(plan.device_bytes() < Index{2} << 30);
    if (!plan.own.empty()) RC_ASSERT(plan.partition(plan.partitions() - 1).end == plan.own.end);
    next = plan.own.end;
  }
  RC_ASSERT(next == hashes);
}

TEST(PoseidonPlan, PartitionsShrinkToFitTheMemory) {
  constexpr Index available = Index{20} << 20;
  const Plan plan({.arity = 11, .hashes = Index{1} << 30, .tree_arity = 8}, 0, 1, h100(),
                  available);
  EXPECT_LE(plan.device_bytes(), available);
  EXPECT_GT(plan.device_bytes(), available / 3);
}

}  // namespace
}  // namespace halogrid::poseidon
