#include "telemetry/recording.hpp"

#include <cmath>

#include <gtest/gtest.h>

namespace halogrid {
namespace {

TEST(Trace, IntegratesThePower) {
  Trace trace;
  for (const double seconds : {0.0, 0.5, 2.0})
    trace.add({.seconds = seconds, .watts = 100 + 50 * seconds});
  EXPECT_DOUBLE_EQ(trace.summary().joules, 300);
  EXPECT_FALSE(trace.summary().too_short());
}

TEST(Trace, AMissingReadingIsNotZero) {
  Trace trace;
  trace.add({.seconds = 0});
  trace.add({.seconds = 0.5, .celsius = 40});
  EXPECT_TRUE(std::isnan(trace.summary().joules));
  EXPECT_TRUE(trace.summary().too_short());
  EXPECT_EQ(trace.summary().throttle_reasons, -1);

  for (const int seconds : {1, 2, 3, 4})
    trace.add({.seconds = 1.0 * seconds, .watts = seconds % 2 == 1 ? 200 : no_reading});
  EXPECT_DOUBLE_EQ(trace.summary().joules, 800);
  EXPECT_EQ(trace.summary().peak_celsius, 40);
}

TEST(Trace, ThinsALongSeriesButLosesNoEnergyOrThrottling) {
  constexpr int last = 100'003;
  constexpr int odd_one = 7777;
  Trace trace;
  for (int i = 0; i <= last; ++i) {
    trace.add({.seconds = 1.0 * i,
               .watts = i == odd_one ? 600.0 : 100.0,
               .throttle_reasons = i == odd_one ? 4 : 0});
    ASSERT_LE(std::ssize(trace.samples()), Trace::most_samples + 1);
  }
  EXPECT_DOUBLE_EQ(trace.summary().joules, 100.0 * last + 500);

  constexpr std::size_t stride = 64;
  const std::vector<Sample>& samples = trace.samples();
  ASSERT_EQ(samples.size(), last / stride + 2);
  for (std::size_t i = 0; i + 1 < samples.size(); ++i) {
    EXPECT_EQ(samples[i].seconds, i * stride);
    EXPECT_EQ(samples[i].throttle_reasons, i == odd_one / stride + 1 ? 4 : 0);
  }
  EXPECT_EQ(samples.back().seconds, last);
}

TEST(Trace, AHardwareSlowdownCountsOnlyIfItLasts) {
  Trace trace;
  for (const std::int64_t reasons : {0x8, 0, 0x28}) trace.add({.throttle_reasons = reasons});
  EXPECT_EQ(trace.summary().throttle_reasons, 0x20);
  trace.add({.throttle_reasons = 0x8});
  EXPECT_EQ(trace.summary().throttle_reasons, 0x28);
}

}  // namespace
}  // namespace halogrid
