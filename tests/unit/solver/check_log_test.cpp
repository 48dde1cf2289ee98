#include "solver/check_log.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

ConvergenceTest new_test() { return {1e-30, std::nullopt, {.nx = 4, .ny = 4}, 1e-7}; }

/// It falls, and then stands still.
double norm_at(Index iteration) {
  return 1 / static_cast<double>(1 + std::min<Index>(iteration, 900));
}

/// Returns true if it has ended before `end`, and else makes a check there.
bool follow(CheckLog& log, const CheckSchedule& schedule, Index from, Index end) {
  for (Index i = from;; i = std::min(end, schedule.next_after(i))) {
    if (log.add(i, norm_at(i))) return true;
    if (i == end) return false;
  }
}

TEST(CheckLog, DoublesTheDistanceWhenTheHistoryIsFull) {
  const CheckSchedule schedule{.every = 3, .last = 40, .most = 4};
  CheckLog log(schedule, new_test(), 1, {});
  follow(log, schedule, 0, 12);
  EXPECT_THAT(log.history().iterations, testing::ElementsAre(0, 3, 6, 9, 12));
  follow(log, schedule, 18, 40);
  EXPECT_THAT(log.history().iterations, testing::ElementsAre(0, 12, 24, 36, 40));
}

RC_GTEST_PROP(CheckLog, EndsAlikeWhereverItIsTakenUp, ()) {
  const CheckSchedule schedule{
      .every = *rc::gen::inRange(1, 20), .last = {}, .most = *rc::gen::inRange(200, 900)};
  constexpr Index far = 1'000'000;
  CheckLog whole(schedule, new_test(), 0, {});
  RC_ASSERT(follow(whole, schedule, 0, far));

  const Index pause =
      *rc::gen::resize(100, rc::gen::inRange<Index>(0, whole.history().iterations.back()));
  CheckLog first(schedule, new_test(), 0, {});
  RC_ASSERT(!follow(first, schedule, 0, pause));
  CheckLog second(schedule, new_test(), 0, first.history());
  RC_ASSERT(follow(second, schedule, pause, far));
  RC_ASSERT(second.history().iterations == whole.history().iterations);
}

}  // namespace
}  // namespace halogrid
