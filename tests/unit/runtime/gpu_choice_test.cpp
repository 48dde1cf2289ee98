#include "runtime/gpu_choice.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "runtime/assignment.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Cores of a node with two packages of `package_size` each.
std::vector<Core> cores(int first, int count, int package_size = 64) {
  std::vector<Core> result;
  for (int core = first; core < first + count; ++core)
    result.push_back({core, core / package_size});
  return result;
}

/// Karolina: eight NUMA domains of 16 cores, with GPUs in pairs on domains 3, 1, 7 and 5.
std::vector<VisibleGpu> karolina_gpus(const std::vector<int>& visible = {0, 1, 2, 3, 4, 5, 6, 7}) {
  const std::vector<int> domains{3, 3, 1, 1, 7, 7, 5, 5};
  std::vector<VisibleGpu> gpus;
  gpus.reserve(visible.size());
  for (const int gpu : visible) {
    gpus.push_back(
        {"GPU-" + std::to_string(gpu), cores(16 * domains.at(static_cast<std::size_t>(gpu)), 16)});
  }
  return gpus;
}

std::vector<RankView> ranks_on_domains(const std::vector<int>& domains,
                                       const std::vector<VisibleGpu>& gpus, int first_rank = 0) {
  std::vector<RankView> ranks;
  ranks.reserve(domains.size());
  for (const int domain : domains) ranks.push_back({first_rank++, cores(16 * domain, 16), gpus});
  return ranks;
}

std::vector<RankView> whole_node(int first_rank = 0) {
  return ranks_on_domains({0, 1, 2, 3, 4, 5, 6, 7}, karolina_gpus(), first_rank);
}

GpuPolicy mapped(std::vector<int> map) { return {.map = std::move(map)}; }

TEST(GpuChoice, FindsKarolinasPublishedMap) {
  EXPECT_THAT(choose_gpus("a", whole_node(), {}), ElementsAre(2, 3, 0, 1, 6, 7, 4, 5));
}

TEST(GpuChoice, FindsPerlmuttersReversedMap) {
  std::vector<VisibleGpu> gpus;
  for (const int domain : {3, 2, 1, 0})
    gpus.push_back({std::to_string(domain), cores(16 * domain, 16)});
  EXPECT_THAT(choose_gpus("a", ranks_on_domains({0, 1, 2, 3}, gpus), {}), ElementsAre(3, 2, 1, 0));
}

TEST(GpuChoice, ASecondNodeCountsItsOwnRanksFromZero) {
  EXPECT_THAT(choose_gpus("b", whole_node(8), {}), ElementsAre(2, 3, 0, 1, 6, 7, 4, 5));
  EXPECT_THAT(choose_gpus("b", whole_node(8), mapped({7, 6, 5, 4, 3, 2, 1, 0})),
              ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
}

TEST(GpuChoice, PartialAllocationsUseVisibleNumbers) {
  EXPECT_THAT(choose_gpus("a", ranks_on_domains({0, 4, 6}, karolina_gpus({3, 4, 7})), {}),
              ElementsAre(0, 2, 1));
  EXPECT_THAT(choose_gpus("a", ranks_on_domains({5, 1}, karolina_gpus()), {}), ElementsAre(6, 2));
}

TEST(GpuChoice, UnboundRanksTakeGpusInOrder) {
  std::vector<RankView> ranks = whole_node();
  for (RankView& rank : ranks) rank.cores = cores(0, 128);
  EXPECT_THAT(choose_gpus("a", ranks, {}), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(GpuChoice, RanksThatSeeOnlyTheirOwnGpuAllTakeNumberZero) {
  const std::vector<RankView> ranks{{0, {}, karolina_gpus({5})}, {1, {}, karolina_gpus({2})}};
  EXPECT_THAT(choose_gpus("a", ranks, {}), ElementsAre(0, 0));
  EXPECT_THAT(choose_gpus("a", ranks, mapped({0, 0})), ElementsAre(0, 0));
  EXPECT_THAT([&] { choose_gpus("a", ranks, mapped({0, 1})); },
              ThrowsMessage<InputError>(HasSubstr("GPU 1 to rank 1 on a, which sees only GPU 0")));
}

TEST(GpuChoice, ARankGivesWayToOneWithNoOtherChoice) {
  const std::vector<RankView> ranks{{0, cores(48, 16), karolina_gpus({0, 6})},
                                    {1, cores(112, 16), karolina_gpus({0})}};
  EXPECT_THAT(choose_gpus("a", ranks, {}), ElementsAre(1, 0));
}

TEST(GpuChoice, SharingNeedsLeaveAndIsEven) {
  const std::vector<RankView> ranks = ranks_on_domains({0, 1, 2, 3}, karolina_gpus({2, 7}));
  EXPECT_THAT([&] { choose_gpus("a", ranks, {}); },
              ThrowsMessage<InputError>(HasSubstr("ranks 0, 1 on a would share GPU 0 (GPU-2)")));
  EXPECT_THAT(choose_gpus("a", ranks, {.map = {}, .share = true}), ElementsAre(0, 0, 1, 1));
}

TEST(GpuChoice, BadMapsNameRanksAndGpus) {
  const auto choose = [](const std::vector<int>& map) {
    return [map] { choose_gpus("b", whole_node(8), mapped(map)); };
  };
  EXPECT_THAT(choose({2, 3, 0}),
              ThrowsMessage<InputError>(AllOf(HasSubstr("8 ranks on b"), HasSubstr("rank 11"))));
  EXPECT_THAT(choose({0, 1, 2, 3, 4, 5, 6, 8}),
              ThrowsMessage<InputError>(HasSubstr("GPU 8 to rank 15")));
  EXPECT_THAT(choose({0, 1, 2, 3, 4, 1, 6, 7}),
              ThrowsMessage<InputError>(HasSubstr("ranks 9, 13 on b would share GPU 1")));
}

RC_GTEST_PROP(Assignment, CostsNoMoreThanAnyPermutation, ()) {
  const auto rows = *rc::gen::inRange<std::size_t>(1, 6);
  const auto columns = *rc::gen::inRange<std::size_t>(rows, 7);
  const auto cost = *rc::gen::container<std::vector<std::vector<Index>>>(
      rows, rc::gen::container<std::vector<Index>>(columns, rc::gen::inRange<Index>(0, 20)));
  const auto total = [&](const std::vector<std::size_t>& choice) {
    Index sum = 0;
    for (std::size_t row = 0; row < rows; ++row) sum += cost[row][choice[row]];
    return sum;
  };

  std::vector<std::size_t> order(columns);
  std::iota(order.begin(), order.end(), 0);
  Index least = total(order);
  while (std::ranges::next_permutation(order).found) least = std::min(least, total(order));
  const std::vector<std::size_t> choice = cheapest_assignment(cost);
  RC_ASSERT(total(choice) == least);
  RC_ASSERT(std::set(choice.begin(), choice.end()).size() == rows);
}

}  // namespace
}  // namespace halogrid
