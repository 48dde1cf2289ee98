#include "health/verdict.hpp"

#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid::health {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Healthy H100s, with links of 150 GB/s within a node and 24 between nodes.
struct Cluster {
  Cluster(int nodes, int gpus_per_node) {
    for (int node = 0; node < nodes; ++node) {
      for (int gpu = 0; gpu < gpus_per_node; ++gpu) {
        DeviceInfo device;
        device.is_gpu = true;
        device.name = "H100";
        device.uuid = fmt::format("GPU-{}-{}", node, gpu);
        device.pci_id = fmt::format("0000:{:02x}:00.0", 16 + gpu);
        device.peak_gbytes_per_second = 3352;
        device.peak_fmas_per_second = 132 * 64 * 1.98e9;
        device.peak_products_per_second = 132 * 32 * 1.98e9;
        ranks.push_back({fmt::format("node{}", node), "0-7", device});
        const bool leaves_node = nodes > 1 && gpu == gpus_per_node - 1;
        figures.push_back({.loads = {{{3050}, {1950}, {216}}},
                           .link = {leaves_node ? 24.0 : 150.0},
                           .throttle_reasons = 0});
      }
    }
  }

  [[nodiscard]] Verdict verdict() const { return judge(ranks, figures); }

  std::vector<RankInfo> ranks;
  std::vector<RankFigures> figures;
};

TEST(Verdict, PassesHealthyClustersOfAnyShape) {
  for (const int nodes : {1, 2, 3, 128}) {
    for (const int gpus : {1, 2, 4})
      EXPECT_THAT(Cluster(nodes, gpus).verdict().findings, IsEmpty());
  }
}

TEST(Verdict, NamesAGpuThatIsSlowerThanItsLike) {
  Cluster cluster(2, 4);
  cluster.figures[6].loads[1].rate = 1560;
  const Verdict verdict = cluster.verdict();
  EXPECT_THAT(verdict.findings,
              ElementsAre("slow: rank 6 on node1 (PCI 0000:12:00.0) in Jacobi: 1560.0 GCell/s, 28% "
                          "of its card's peak, 80% of the median of its like"));
  EXPECT_EQ(verdict.ranks[6].device_words(), "slow");
  EXPECT_EQ(verdict.ranks[5].device_words(), "ok");
  EXPECT_FALSE(verdict.has_wrong_values);
}

TEST(Verdict, HoldsGpusAgainstThePeakWhereAllAreSlow) {
  for (const int gpus : {1, 4}) {
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
      Cluster cluster(1, gpus);
      for (RankFigures& rank : cluster.figures) rank.loads.at(trial).rate /= 2;
      EXPECT_EQ(cluster.verdict().findings.size(), gpus);
    }
  }
}

TEST(Verdict, FindsEachLoadSlowOnAnH200ThatAnotherJobUses) {
  Cluster cluster(1, 1);
  cluster.ranks[0].device.peak_gbytes_per_second = 4814;
  cluster.figures[0].loads = {{{1961}, {1241}, {101}}};
  EXPECT_EQ(cluster.verdict().findings.size(), trials.size());
}

TEST(Verdict, ASlowHalfDoesNotExcuseItself) {
  Cluster cluster(1, 2);
  cluster.figures[0].loads[2].rate = 170;
  EXPECT_THAT(cluster.verdict().findings, ElementsAre(HasSubstr("rank 0")));
}

TEST(Verdict, ComparesOnlyLikeWithLike) {
  Cluster cluster(1, 4);
  cluster.ranks[3].device.name = "A100";
  cluster.ranks[3].device.peak_gbytes_per_second = 1555;
  cluster.figures[3].loads[0].rate = 1370;
  EXPECT_THAT(cluster.verdict().findings, IsEmpty());
  EXPECT_TRUE(std::isnan(cluster.verdict().ranks[3].loads[0].median));
}

TEST(Verdict, RanksThatShareAGpuShareItsPeak) {
  Cluster cluster(1, 4);
  cluster.ranks[1].device.uuid = cluster.ranks[0].device.uuid;
  for (const std::size_t rank : {0U, 1U}) {
    for (Figure& load : cluster.figures[rank].loads) load.rate /= 2;
  }
  EXPECT_THAT(cluster.verdict().findings, IsEmpty());
  EXPECT_EQ(cluster.verdict().ranks[0].loads[0].peak, 1676);
}

TEST(Verdict, HeatIsAFaultAndThePowerLimitIsNot) {
  Cluster cluster(1, 4);
  cluster.figures[0].throttle_reasons = -1;
  cluster.figures[1].throttle_reasons = 0x1 | 0x2 | 0x4;
  cluster.figures[2].throttle_reasons = 0x20;
  cluster.figures[3].throttle_reasons = 0x88;
  EXPECT_THAT(cluster.verdict().findings,
              ElementsAre("throttled: rank 2 on node0 (PCI 0000:12:00.0): by heat",
                          HasSubstr("by the power brake and a hardware slowdown")));
}

TEST(Verdict, NamesWrongValuesHoweverFast) {
  Cluster cluster(1, 2);
  cluster.figures[1].loads[2].wrong = 1;
  EXPECT_THAT(cluster.verdict().findings,
              ElementsAre("wrong: rank 1 on node0 (PCI 0000:11:00.0) in Poseidon: 1 error"));
  EXPECT_TRUE(cluster.verdict().has_wrong_values);

  cluster.figures[1].loads[2].wrong = 0;
  cluster.figures[0].link.wrong = 3;
  EXPECT_EQ(cluster.verdict().ranks[0].link_words(), "wrong");
  EXPECT_TRUE(cluster.verdict().has_wrong_values);
}

TEST(Verdict, JudgesLinksWithinAndBetweenNodesApart) {
  Cluster cluster(4, 4);
  cluster.figures[1].link.rate = 48;
  cluster.figures[15].link.rate = 12;
  EXPECT_THAT(
      cluster.verdict().findings,
      ElementsAre(HasSubstr("the link within a node from rank 1 on node0"),
                  "slow: the link between nodes from rank 15 on node3 (PCI 0000:13:00.0) to "
                  "rank 0 on node0 (PCI 0000:10:00.0): 12.0 GB/s, 50% of the median of its like"));
}

TEST(Verdict, ABadNodeAmongThreeDoesNotExcuseItsTwoLinks) {
  Cluster cluster(3, 1);
  cluster.figures[0].link.rate = cluster.figures[1].link.rate = 6;
  EXPECT_THAT(cluster.verdict().findings,
              ElementsAre(HasSubstr("to rank 1 on node1"), HasSubstr("from rank 1 on node1")));
}

TEST(Verdict, LeavesOutWhatWasNotMeasured) {
  Cluster cluster(1, 4);
  for (RankFigures& rank : cluster.figures) rank.loads[2] = rank.link = {};
  EXPECT_THAT(cluster.verdict().findings, IsEmpty());
  EXPECT_EQ(cluster.verdict().ranks[0].link_words(), "");
}

RC_GTEST_PROP(Verdict, FindsJustTheSlowedMinorityAmidScatter, ()) {
  Cluster cluster(*rc::gen::inRange(1, 9), 4);
  const std::size_t size = cluster.ranks.size();
  std::vector<bool> slowed(size);
  for (std::size_t i = 0; i < size / 2; ++i) slowed[*rc::gen::inRange<std::size_t>(0, size)] = true;
  for (std::size_t rank = 0; rank < size; ++rank) {
    const int percent = slowed[rank] ? *rc::gen::inRange(1, 76) : *rc::gen::inRange(90, 101);
    cluster.figures[rank].loads[0].rate *= percent / 100.0;
  }
  const Verdict verdict = cluster.verdict();
  for (std::size_t rank = 0; rank < size; ++rank)
    RC_ASSERT(verdict.ranks[rank].loads[0].slow == slowed[rank]);
}

}  // namespace
}  // namespace halogrid::health
