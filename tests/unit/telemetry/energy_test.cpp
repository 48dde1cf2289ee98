#include "telemetry/energy.hpp"

#include <cmath>

#include <gmock/gmock.h>

namespace halogrid {
namespace {

RankInfo rank_on(const std::string& host, const std::string& pci_id) {
  RankInfo rank;
  rank.host = host;
  rank.device.pci_id = pci_id;
  return rank;
}

RankEnergy energy(double work, double seconds, double joules) {
  return {.work = work, .trace = {.seconds = seconds, .joules = joules}};
}

TEST(BoardEnergy, CountsASharedBoardOnce) {
  const BoardEnergy found(
      {rank_on("a", "07"), rank_on("a", "07"), rank_on("a", "0b"), rank_on("b", "07")},
      {energy(10, 1, 100), energy(30, 2, 200), energy(50, 2, 500), energy(8, 2, 16)});
  EXPECT_EQ(found.boards, 3);
  EXPECT_EQ(found.total_joules, 716);
  EXPECT_THAT(found.work_per_joule, testing::ElementsAre(0.2, 0.2, 0.1, 0.5));
}

TEST(BoardEnergy, HasNoTotalIfABoardHasNoReading) {
  const BoardEnergy found({rank_on("a", "07"), rank_on("b", "07")}, {energy(10, 1, 100), {}});
  EXPECT_TRUE(std::isnan(found.total_joules));
  EXPECT_THAT(found.work_per_joule, testing::ElementsAre(0.1, testing::IsNan()));
}

TEST(Throttling, IdlenessIsNone) {
  EXPECT_EQ(describe_throttling(-1), "");
  EXPECT_EQ(describe_throttling(0x1), "");
  EXPECT_EQ(describe_throttling(0x25), "the power limit and heat");
}

}  // namespace
}  // namespace halogrid
