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

/// Host a has two pairs of GPUs, with peer access within each pair. Host b has one GPU.
void check_rank(int rank, const std::vector<DeviceInfo>& visible) {
  const std::vector<RankInfo> ranks{
      {"a", "", gpu(0)}, {"a", "", gpu(1)}, {"a", "", gpu(2)}, {"b", "", gpu(9)}};
  check_peer_access(ranks, rank, visible, [](int from, int to) { return from / 2 == to / 2; });
}

TEST(PeerAccess, OnlyNeighboursOnTheSameHostMatter) {
  EXPECT_NO_THROW(check_rank(0, {gpu(0), gpu(1)}));
  EXPECT_NO_THROW(check_rank(3, {gpu(9)}));
}

TEST(PeerAccess, NamesTheGpusThatCannotReachEachOther) {
  EXPECT_THAT([] { check_rank(1, {gpu(0), gpu(1), gpu(2)}); },
              ThrowsMessage<InputError>(
                  HasSubstr("rank 1's GPU (gpu1) cannot reach rank 2's (gpu2): they have no")));
  EXPECT_THAT([] { check_rank(0, {gpu(0)}); },
              ThrowsMessage<InputError>(HasSubstr("the launcher hides it")));
}

}  // namespace
}  // namespace halogrid
