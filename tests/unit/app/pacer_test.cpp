#include "pacer.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace halogrid::app {
namespace {

struct Course {
  double seconds = 0;
  int checkpoints = 0;
};

/// A run in chunks of a second, up to its limit or for a week.
Course follow(double limit, double save, std::optional<Seconds> every = {}) {
  Timing timing{.stride = 1, .save = save, .checkpoint = save, .checkpoint_every = every};
  Course course;
  while (course.seconds < 7 * 86400) {
    timing.left = limit - ++course.seconds;
    ++timing.since_checkpoint;
    const Next next = decide(timing);
    if (next == Next::go_on) continue;
    course.seconds += save;
    if (next == Next::stop) break;
    ++course.checkpoints;
    timing.since_checkpoint = 0;
  }
  return course;
}

TEST(Pacer, DefaultCheckpointsTakeAHundredthOfTheTime) {
  for (const double save : {0.01, 0.6, 30.0, 900.0}) {
    const Course course = follow(HUGE_VAL, save);
    EXPECT_GE(course.checkpoints, 6);
    EXPECT_LE(course.checkpoints * save, course.seconds / 100);
    EXPECT_LE(course.checkpoints, course.seconds / 60);
  }
}

TEST(Pacer, LeavesTimeForTheSaveAndLittleMore) {
  for (const double save : {0.1, 30.0, 900.0}) {
    for (const std::optional<Seconds> every : {std::optional<Seconds>(), {Seconds(5)}}) {
      const Course course = follow(3600, save, every);
      EXPECT_LE(course.seconds, 3600 - save);
      EXPECT_GE(course.seconds, 3600 - save - 3);
    }
  }
}

}  // namespace
}  // namespace halogrid::app
