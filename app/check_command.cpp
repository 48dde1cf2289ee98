#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config.hpp"
#include "health/examination.hpp"
#include "health/verdict.hpp"
#include "pacer.hpp"
#include "progress.hpp"
#include "rank_lines.hpp"
#include "runtime/column_of.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

using health::Judged;
using health::RankVerdict;
using health::trials;

void add_series(Record& record, const std::string& rate, const std::string& unit,
                const std::vector<Judged>& judged) {
  record.per_rank.push_back(
      {rate, unit, column_of(judged, [](const Judged& one) { return one.figure.rate; })});
  record.per_rank.push_back({"median_" + rate, unit, column_of(judged, &Judged::median)});
}

void add_figures(Record& record, const std::vector<RankVerdict>& ranks) {
  std::vector<Index> wrong(ranks.size());
  for (std::size_t t = 0; t < trials.size(); ++t) {
    const health::Trial& trial = trials.at(t);
    const auto loads = column_of(ranks, [t](const RankVerdict& rank) { return rank.loads.at(t); });
    add_series(record, trial.rate_name, trial.unit, loads);
    record.per_rank.push_back(
        {fmt::format("peak_{}", trial.rate_name), trial.unit, column_of(loads, &Judged::peak)});
    for (std::size_t r = 0; r < ranks.size(); ++r) wrong[r] += loads[r].figure.wrong;
  }
  add_series(record, "link_gbytes_per_second", "GB/s", column_of(ranks, &RankVerdict::link));
  const auto wrong_words = [](const RankVerdict& rank) { return rank.link.figure.wrong; };
  record.per_rank.insert(record.per_rank.end(),
                         {{"wrong_values", "values and checksums", wrong},
                          {"link_wrong_values", "words of 8 bytes", column_of(ranks, wrong_words)},
                          {"link_kind", "none", column_of(ranks, &RankVerdict::link_kind)}});
}

void add_verdicts(Record& record, const std::vector<RankVerdict>& ranks) {
  record.per_rank.push_back({"verdict", "none", column_of(ranks, &RankVerdict::device_words)});
  record.per_rank.push_back({"link_verdict", "none", column_of(ranks, &RankVerdict::link_words)});
}

std::string describe_loads(const RankVerdict& rank) {
  std::vector<std::string> parts;
  for (std::size_t t = 0; t < trials.size(); ++t) {
    const Judged& load = rank.loads.at(t);
    if (std::isnan(load.figure.rate)) continue;
    parts.push_back(fmt::format("{} {}", format_rate(load.figure.rate), trials.at(t).unit));
    if (!std::isnan(load.peak))
      parts.back() += fmt::format(" ({:.0f}% of peak)", 100 * load.figure.rate / load.peak);
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string describe_links(const std::vector<RankVerdict>& ranks) {
  std::map<std::string, std::vector<double>> rates;
  for (const RankVerdict& rank : ranks) {
    if (!std::isnan(rank.link.figure.rate)) rates[rank.link_kind].push_back(rank.link.figure.rate);
  }
  std::string text;
  for (const auto& [kind, alike] : rates) {
    const auto [least, most] = std::ranges::minmax(alike);
    const std::string span = alike.size() == 1
                                 ? format_rate(least)
                                 : fmt::format("{} to {}", format_rate(least), format_rate(most));
    text +=
        fmt::format("  {} {}: {} GB/s each way\n", counted(std::ssize(alike), "link"), kind, span);
  }
  return text;
}

/// What a good verdict leaves open.
std::vector<std::string> find_gaps(const std::vector<RankInfo>& ranks,
                                   const std::vector<health::RankFigures>& figures,
                                   const health::Verdict& verdict) {
  const Index unrated = std::ranges::count_if(verdict.ranks, [](const RankVerdict& rank) {
    return std::isnan(rank.loads.front().peak) && std::isnan(rank.loads.front().median);
  });
  const Index unread = std::ranges::count(figures, -1, &health::RankFigures::throttle_reasons);
  const Index lone = std::ranges::count_if(verdict.ranks, [](const RankVerdict& rank) {
    return !std::isnan(rank.link.figure.rate) && std::isnan(rank.link.median);
  });
  std::vector<std::string> gaps;
  if (unrated > 0)
    gaps.push_back(
        fmt::format("the speed of {} with no known peak and no like", counted(unrated, "rank")));
  if (lone > 0) gaps.push_back(fmt::format("the speed of {} with no like", counted(lone, "link")));
  if (unread > 0 && ranks.front().device.is_gpu)
    gaps.push_back(
        fmt::format("the throttling of {} with no reading of it", counted(unread, "rank")));
  return gaps;
}

class CheckWorkload final : public Workload {
 public:
  explicit CheckWorkload(const Options& options)
      : duration_(options.get("duration", parse_duration).value_or(std::chrono::minutes(1))) {}

  Preparation prepare(const Context& context) override {
    examination_ = std::make_unique<health::Examination>(context.executor, duration_);
    return {.options = {duration_attribute("duration", duration_)}, .inputs = {}};
  }

  Report run(const Context& context, ResultFile& /*file*/, const std::string& group,
             Pacer& pacer) override {
    const Communicator& world = context.executor.world;
    const Stopwatch stopwatch;
    health::Examined own = context.telemetry.during([&] {
      Progress progress(world, group);
      return examination_->run([&](std::string_view trial) {
        if (progress.due())
          progress.show(std::string(trial), std::max(0.0, duration_.count() - progress.seconds()));
        return pacer.next_alone();
      });
    });
    own.figures.throttle_reasons = context.telemetry.throttle_reasons();
    return make_report(context.ranks, group, world.all_gather(own.figures),
                       world.max(stopwatch.seconds()), own.cut_short);
  }

 private:
  static Report make_report(const std::vector<RankInfo>& ranks, const std::string& group,
                            const std::vector<health::RankFigures>& figures, double seconds,
                            bool cut_short) {
    health::Verdict verdict = health::judge(ranks, figures);
    Report report;
    // Wrong values are final, so that a resumed job keeps them.
    report.finished = !cut_short || verdict.has_wrong_values;
    if (!report.finished) verdict.findings.clear();
    const std::string findings = fmt::to_string(fmt::join(verdict.findings, "\n"));
    const std::string gaps = fmt::to_string(fmt::join(find_gaps(ranks, figures, verdict), "; "));
    Verdict outcome{"ok", "healthy: every value verified, and nothing slow or throttled"};
    if (!report.finished) {
      outcome = {"stopped", "stopped early, with no verdict"};
    } else if (!findings.empty()) {
      outcome = {verdict.has_wrong_values ? "wrong_values" : "unhealthy",
                 "unhealthy: " + counted(std::ssize(verdict.findings), "finding")};
      report.failure = fmt::format("{}\n{}", outcome.text, findings);
    }
    report.record.attributes = {{"status", outcome.status},
                                {"seconds", seconds},
                                {"findings", findings},
                                {"not_judged", gaps}};
    add_figures(report.record, verdict.ranks);
    if (report.finished) add_verdicts(report.record, verdict.ranks);

    const std::vector<double> bandwidths = column_of(
        verdict.ranks, [](const RankVerdict& rank) { return rank.loads.front().figure.rate; });
    report.summary =
        fmt::format("{}: axpby, Jacobi and Poseidon on {} in {}\n", group,
                    counted(std::ssize(ranks), "rank"), format_duration(seconds)) +
        rank_lines(ranks, bandwidths, "bandwidth",
                   [&](std::size_t rank) { return describe_loads(verdict.ranks[rank]); }) +
        describe_links(verdict.ranks);
    if (!gaps.empty()) report.summary += fmt::format("  not judged: {}\n", gaps);
    for (const std::string& finding : verdict.findings)
      report.summary += fmt::format("  {}\n", finding);
    report.summary += fmt::format("  {}\n", outcome.text);
    return report;
  }

  Seconds duration_;
  std::unique_ptr<health::Examination> examination_;
};

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .description = "Load every GPU and link, and name those that are wrong, slow or throttled",
      .examples =
          "  mpirun -np 8 halogrid check\n"
          "  srun halogrid check --duration 10m --json\n",
      .options = {{"duration", "DURATION", "Of all loads and links together (1m)"}},
      .make = make_workload<CheckWorkload>,
      .judges_gpus = true};
}

}  // namespace halogrid::app
