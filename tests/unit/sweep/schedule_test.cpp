#include "sweep/schedule.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

Index between(Index least, Index most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

RC_GTEST_PROP(Schedule, EdgesHoldTheHaloAndLeaveRoomForTheExchange, ()) {
  const Index height = between(0, Index{1} << between(0, 20));
  const auto depth = static_cast<int>(between(1, 20));
  const UnitCounts units{.device = between(1, 200),
                         .exchange = between(0, 8),
                         .across = between(1, Index{1} << between(0, 9))};
  const auto [edges, interior, edge_units] = overlap_exchange(height, depth, units);
  if (edge_units == 0) {
    RC_ASSERT(interior == (Range{0, height}));
    return;
  }
  RC_ASSERT(edges[0] == (Range{0, interior.begin}));
  RC_ASSERT(edges[1] == (Range{interior.end, height}));
  RC_ASSERT(!interior.empty());
  RC_ASSERT(edges[0].size() == edges[1].size() && edges[0].size() >= depth);
  RC_ASSERT(edge_units >= units.exchange && edge_units < units.device);
}

}  // namespace
}  // namespace halogrid
