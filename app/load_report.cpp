#include "load_report.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rank_lines.hpp"
#include "runtime/column_of.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {

OptionSpec duration_option(std::vector<std::string> excluded) {
  return {"duration", "DURATION", "Hold a steady load for this long, checking every repetition",
          std::move(excluded)};
}

Report abandoned_load(ResultFile& file, const std::string& group) {
  file.take_back();
  Report report;
  report.record.attributes = {{"status", "stopped"}, {"seconds", std::nan("")}};
  report.summary = fmt::format("{}: stopped before it had a result\n", group);
  report.finished = false;
  return report;
}

LoadObserver observe_load(const Communicator& world, const std::string& group, const Rounds& rounds,
                          Pacer& pacer) {
  return [show = observe_rounds(world, group, rounds), &pacer](Index done) {
    show(done);
    return pacer.next_alone();
  };
}

LoadReport::LoadReport(const Context& context, const Rate& rate, const LoadResult& own)
    : ranks_(context.ranks),
      rate_(rate),
      own_work_(static_cast<double>(own.repetitions) * rate.work_per_repetition),
      results_(context.executor.world.all_gather(own)),
      rates_(context.executor.world.all_gather(own.repetitions > 0 ? own_work_ / own.seconds : 0)),
      repetitions_(column_of(results_, &LoadResult::repetitions)) {}

void LoadReport::add_repetitions(Record& record, bool cached) const {
  record.attributes.insert(record.attributes.end(),
                           {{"repetitions", least_repetitions()}, {"cached", cached}});
  record.per_rank.push_back({"repetitions_made", "repetitions", repetitions_});
}

Index LoadReport::least_repetitions() const {
  return std::ranges::min(repetitions_, {},
                          [](Index count) { return std::pair(count == 0, count); });
}

std::optional<std::string> LoadReport::failure() const {
  std::vector<std::string> culprits;
  for (std::size_t rank = 0; rank < results_.size(); ++rank) {
    const LoadResult& result = results_[rank];
    if (result.wrong_values == 0 && result.wrong_rounds == 0) continue;
    culprits.push_back(fmt::format("{} found and {} bad checksums on rank {} ({})",
                                   result.wrong_values, result.wrong_rounds, rank,
                                   ranks_[rank].host));
  }
  if (culprits.empty()) return std::nullopt;
  return fmt::format("wrong values: {}", fmt::join(culprits, ", "));
}

Report LoadReport::report(
    const std::string& heading, const std::string& verified,
    const std::function<std::string(const DeviceInfo&, double)>& remark) const {
  const double seconds = std::ranges::max(column_of(results_, &LoadResult::seconds));
  const std::string unit = fmt::format("{}/s", rate_.unit);
  Report report;
  report.failure = failure();
  report.work = {own_work_, rate_.unit};
  // Wrong values are final, so that a resumed job keeps them.
  report.finished = report.failure || std::ranges::none_of(results_, &LoadResult::cut_short);
  const char* status = report.finished ? "ok" : "stopped";
  report.record.attributes = {{"status", report.failure ? "wrong_values" : status},
                              {"seconds", seconds}};
  report.record.per_rank = {
      {rate_.name, unit, rates_},
      {"wrong_values", "elements", column_of(results_, &LoadResult::wrong_values)},
      {"wrong_checksums", "rounds", column_of(results_, &LoadResult::wrong_rounds)}};
  const std::vector<double> working_rates =
      column_of(rates_, [](double rate) { return rate > 0 ? rate : std::nan(""); });
  const std::string lines =
      rank_lines(ranks_, working_rates, "rate", [&](std::size_t rank) -> std::string {
        if (repetitions_[rank] == 0) return "no work";
        const double rate = rates_[rank];
        return fmt::format("{} {}{}", format_rate(rate), unit,
                           remark ? remark(ranks_[rank].device, rate) : "");
      });
  report.summary = fmt::format("{} in {}{}\n{}  {}\n", heading, format_duration(seconds),
                               report.finished ? "" : ", stopped early", lines,
                               report.failure.value_or(verified));
  return report;
}

}  // namespace halogrid::app
