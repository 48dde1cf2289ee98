#include "runtime/watchdog.hpp"

#include <future>

#include <gmock/gmock.h>

namespace halogrid {
namespace {

TEST(Watchdog, NamesAWaitThatNeverEnds) {
  std::promise<std::string> message;
  Watchdog watchdog(Seconds(0.02), [&](const std::string& text) { message.set_value(text); });
  const Watchdog::Guard guard(watchdog, "a halo");
  EXPECT_THAT(message.get_future().get(),
              testing::HasSubstr("0.02 s (--timeout) of waiting for a halo"));
}

TEST(Watchdog, LeavesUnguardedWorkAlone) {
  std::atomic<int> alarms = 0;
  Watchdog watchdog(Seconds(0.02), [&](const std::string&) { ++alarms; });
  std::this_thread::sleep_for(Seconds(0.1));
  EXPECT_EQ(alarms, 0);
}

}  // namespace
}  // namespace halogrid
