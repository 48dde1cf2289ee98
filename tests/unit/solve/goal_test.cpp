#include "solve/goal.hpp"

#include <gtest/gtest.h>

namespace halogrid {
namespace {

Goal goal_with(std::optional<double> tolerance, double weakest_coupling = 1) {
  return {tolerance, {.nx = 60, .ny = 40}, 10, weakest_coupling, Reading{}};
}

Reading with_norm(double norm, double rounding = 0) {
  Reading reading;
  reading.norm = reading.magnitudes = norm;
  reading.range = reading.level = 1;
  reading.rounding = rounding;
  return reading;
}

TEST(Goal, OnlyTheDefaultToleranceRisesToTheLevelOfRounding) {
  const Reading stuck = with_norm(1e-5, 2e-5);
  EXPECT_DOUBLE_EQ(goal_with(std::nullopt).tolerance(stuck), 2e-6);
  EXPECT_TRUE(goal_with(std::nullopt).within_tolerance(stuck));
  EXPECT_FALSE(goal_with(1e-8).within_tolerance(stuck));
  EXPECT_EQ(goal_with(std::nullopt).tolerance(with_norm(1e-9, 2e-5)), 1e-8);
}

TEST(Goal, ASealNeedsASmallerResidual) {
  EXPECT_TRUE(goal_with(std::nullopt).solution_settled(with_norm(1e-9)));
  EXPECT_FALSE(goal_with(std::nullopt, 1e-8).solution_settled(with_norm(1e-9)));
  EXPECT_TRUE(goal_with(std::nullopt, 1e-8).solution_settled(with_norm(1e-14)));
}

TEST(Goal, ASolutionThatStillMovesHasNotSettled) {
  Reading moving = with_norm(1e-12);
  moving.step = 1e-4;
  EXPECT_FALSE(goal_with(std::nullopt).solution_settled(moving));
}

TEST(Goal, RegionsAtOtherLevelsDoNotWidenTheScale) {
  Goal goal = goal_with(std::nullopt);
  Reading reading = with_norm(1);
  reading.range = reading.level = 1e7;
  EXPECT_FALSE(goal.narrow_to(reading));
  EXPECT_TRUE(goal.solution_settled(reading));
  reading.largest_jump = 100;
  EXPECT_TRUE(goal.narrow_to(reading));
  EXPECT_FALSE(goal.solution_settled(reading));
  EXPECT_FALSE(goal.narrow_to(reading));
}

TEST(Goal, TheLeastInflowSetsTheResidualThatIsAllowed) {
  Reading reading = with_norm(1e-9);
  reading.least_inflow = 1;
  EXPECT_TRUE(goal_with(std::nullopt, 1e-8).inflows_settled(reading));
  reading.least_inflow = 1e-6;
  EXPECT_FALSE(goal_with(std::nullopt, 1e-8).inflows_settled(reading));
}

/// Up to 100.
int steps_endured(double (*norm_after)(int step)) {
  Patience patience(10, 30);
  int step = 0;
  while (step < 100 && patience.lasts_after(norm_after(step))) ++step;
  return step;
}

TEST(Patience, LastsWhileTheLowestNormFallsFastEnough) {
  EXPECT_EQ(steps_endured([](int step) { return std::pow(0.7, step); }), 100);
  EXPECT_EQ(steps_endured([](int step) { return std::pow(0.72, step); }), 10);
  EXPECT_EQ(steps_endured([](int step) { return std::pow(0.5, step) * (step % 2 == 0 ? 1 : 1e3); }),
            100);
}

TEST(Patience, EndsAtOnceWhenTheNormExplodes) {
  EXPECT_EQ(steps_endured([](int step) { return step < 2 ? 1 : 1e11; }), 2);
  EXPECT_EQ(steps_endured([](int step) { return step < 2 ? 1 : std::nan(""); }), 2);
}

}  // namespace
}  // namespace halogrid
