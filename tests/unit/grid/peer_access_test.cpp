#include "grid/peer_access.hpp"

#include <gmock/gmock.h>

#include "runtime/errors.hpp"

namespace halogrid {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

DeviceInfo gpu(int number) {
  DeviceInfo info;
  info.uuid = info.pci_id = "gpu" + std::to_string(number);
  info.ordinal = number;
  return info;
}

/// Ranks alternate between two hosts, whose GPUs have peer access in pairs.
void check_rank(int rank, const std::vector<DeviceInfo>& visible) {
  const std::vector<RankInfo> ranks{
      {"a", "", gpu(0)}, {"b", "", gpu(4)}, {"a", "", gpu(2)}, {"b", "", gpu(5)}};
  check_peer_access(ranks, rank, visible, [](int from, int to) { return from / 2 == to / 2; });
}

TEST(PeerAccess, OnlyRanksOnTheSameHostMatter) {
  EXPECT_NO_THROW(check_rank(1, {gpu(4), gpu(5)}));
  EXPECT_NO_THROW(check_rank(3, {gpu(4), gpu(5)}));
}

TEST(PeerAccess, NamesTheGpusThatCannotReachEachOther) {
  EXPECT_THAT([] { check_rank(0, {gpu(0), gpu(2)}); },
              ThrowsMessage<InputError>(
                  HasSubstr("rank 0's GPU (gpu0) cannot reach rank 2's (gpu2): they have no")));
  EXPECT_THAT([] { check_rank(1, {gpu(4)}); },
              ThrowsMessage<InputError>(HasSubstr("the launcher hides it")));
}

}  // namespace
}  // namespace halogrid
