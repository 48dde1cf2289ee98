#include <cmath>

#include <gmock/gmock.h>

#include "telemetry/recording.hpp"

namespace halogrid {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Nvml, ReadsEverySensorInOurUnits) {
  const std::unique_ptr<Sensors> sensors = open_nvml("0000:01:00.0", FAKE_NVML);
  const Sample sample = sensors->sample();
  EXPECT_EQ(sample.watts, 412.5);
  EXPECT_EQ(sample.celsius, 61);
  EXPECT_EQ(sample.sm_megahertz, 1980);
  EXPECT_EQ(sample.memory_megahertz, 2619);
  EXPECT_EQ(describe_throttling(sample.throttle_reasons), "the power limit");
  EXPECT_EQ(sensors->power_limit(), 700);

  const TraceSummary summary = Recording(*sensors).finish().summary();
  EXPECT_NEAR(summary.joules, 412.5 * summary.seconds, 1e-9);
  EXPECT_NEAR(summary.counter_joules, 5.5, 1e-6);
}

TEST(Nvml, TakesTheMeanPowerFromAnOldDriver) {
  EXPECT_EQ(open_nvml("0000:02:00.0", FAKE_NVML)->sample().watts, 300);
}

TEST(Nvml, AReadingThatIsRefusedIsNotZero) {
  const std::unique_ptr<Sensors> sensors = open_nvml("0000:03:00.0", FAKE_NVML);
  const Sample sample = sensors->sample();
  for (const double value : {sample.watts, sample.celsius, sample.sm_megahertz,
                             sensors->power_limit(), sensors->energy_counter()})
    EXPECT_TRUE(std::isnan(value));
  EXPECT_EQ(sample.throttle_reasons, -1);
}

TEST(Nvml, SaysWhyThereAreNoSensors) {
  EXPECT_THAT([] { open_nvml("0000:01:00.0", "libabsent.so"); },
              ThrowsMessage<NoSensors>(HasSubstr("NVML is missing (libabsent.so")));
  EXPECT_THAT([] { open_nvml("0000:01:00.0", "libm.so.6"); },
              ThrowsMessage<NoSensors>(HasSubstr("nvmlInit_v2")));
  EXPECT_THAT([] { open_nvml("0000:04:00.0", FAKE_NVML); },
              ThrowsMessage<NoSensors>(HasSubstr("PciBusId")));
}

}  // namespace
}  // namespace halogrid
