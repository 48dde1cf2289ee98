// What the program says of GPUs, and of faults, that no test machine has.

#include <gmock/gmock.h>

#include "device/cpu_device.hpp"
#include "load_report.hpp"
#include "lone_rank.hpp"
#include "rank_lines.hpp"

namespace halogrid::app {
namespace {

using testing::HasSubstr;

class HotBoard final : public Sensors {
 public:
  [[nodiscard]] Sample sample() const override {
    return {.watts = 350, .celsius = 85, .throttle_reasons = 0x20};
  }
  [[nodiscard]] double power_limit() const override { return 700; }
  [[nodiscard]] double energy_counter() const override { return no_reading; }
};

std::vector<RankInfo> gpu_ranks(std::size_t count) {
  RankInfo rank;
  rank.host = "node7";
  rank.device.is_gpu = true;
  rank.device.name = "H100";
  return {count, rank};
}

Scalar attribute(const Record& record, const std::string& name) {
  return std::ranges::find(record.attributes, name, &Attribute::name)->value;
}

Telemetry::Findings findings_with(const Telemetry::Open& open) {
  const std::vector<RankInfo> ranks = gpu_ranks(1);
  Telemetry telemetry(lone_rank(), ranks, open);
  EXPECT_EQ(telemetry.during([] { return 7; }), 7);
  return telemetry.findings({1, "GB"}).value_or(Telemetry::Findings{});
}

TEST(Telemetry, PrintsTheFiguresAndMarksAShortRun) {
  const auto [record, summary] =
      findings_with([](const std::string& /*pci_id*/) { return std::make_unique<HotBoard>(); });
  for (const char* part :
       {"rank 0 on node7, H100: ", " J at 350 W, 50% of its limit of 700", " GB/J", "too short",
        "idle at 350 W; from 85 C up to 85 C; throttled by heat"})
    EXPECT_THAT(summary, HasSubstr(part));
  EXPECT_EQ(attribute(record, "status"), Scalar("too_short"));
}

TEST(Telemetry, SaysThatNvmlIsMissing) {
  const auto [record, summary] =
      findings_with([](const std::string& pci_id) { return open_nvml(pci_id, "libabsent.so"); });
  EXPECT_THAT(summary, HasSubstr("no telemetry on 1 of 1 ranks; on node7, NVML is missing"));
  EXPECT_EQ(attribute(record, "status"), Scalar("missing"));
}

TEST(LoadReport, AWrongValueOrChecksumIsABadVerdict) {
  const std::vector<RankInfo> ranks = gpu_ranks(1);
  const std::unique_ptr<Device> device = cpu::open_device(1, 1);
  Watchdog watchdog(Seconds(600), {});
  const std::unique_ptr<Transport> transport = make_mpi_transport(lone_rank(), *device, watchdog);
  Telemetry telemetry(lone_rank(), ranks, {});
  const Context context{{lone_rank(), *device, *transport, watchdog}, ranks, telemetry};
  for (const Index wrong_values : {0, 1}) {
    const Report report =
        LoadReport(context, {"rate", "GB", 1}, {5, 2, wrong_values, 1 - wrong_values})
            .report("load", "verified");
    EXPECT_THAT(report.failure, testing::Optional(HasSubstr("on rank 0 (node7)")));
    EXPECT_EQ(attribute(report.record, "status"), Scalar("wrong_values"));
    EXPECT_THAT(report.summary, testing::Not(HasSubstr("verified")));
  }
}

TEST(RankLines, OfManyRanksListThreeThatHaveAValue) {
  std::vector<double> values(40, no_reading);
  for (std::size_t rank = 20; rank < 25; ++rank) values[rank] = 1.0 / static_cast<double>(rank);
  EXPECT_EQ(
      rank_lines(gpu_ranks(40), values, "rate", [](std::size_t /*rank*/) { return "x"; }),
      "  the ranks with the lowest, the median and the highest rate:\n"
      "  rank 24 on node7, H100: x\n  rank 22 on node7, H100: x\n  rank 20 on node7, H100: x\n");
}

}  // namespace
}  // namespace halogrid::app
