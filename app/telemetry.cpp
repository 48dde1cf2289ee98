#include "telemetry.hpp"

#include <cmath>

#include <fmt/core.h>

#include "rank_lines.hpp"
#include "telemetry/energy.hpp"

namespace halogrid::app {
namespace {

std::string describe_energy(const RankEnergy& energy, double work_per_joule, const char* unit) {
  const TraceSummary& trace = energy.trace;
  if (std::isnan(trace.joules)) return "no reading of its power";
  std::string text = fmt::format("{:.0f} J at {:.0f} W", trace.joules, energy.mean_watts());
  if (!std::isnan(energy.limit_watts)) {
    text += fmt::format(", {:.0f}% of its limit of {:.0f}", 100 * energy.limit_share(),
                        energy.limit_watts);
  }
  text += fmt::format("; {:.3g} {}/J", work_per_joule, unit);
  if (!std::isnan(trace.peak_celsius)) text += fmt::format("; up to {} C", trace.peak_celsius);
  if (const std::string causes = describe_throttling(trace.throttle_reasons); !causes.empty())
    text += "; throttled by " + causes;
  return text;
}

std::vector<Series> per_rank_series(const std::vector<RankEnergy>& energies) {
  const std::vector<TraceSummary> traces = column_of(energies, &RankEnergy::trace);
  return {
      {"power_limit", "W", column_of(energies, &RankEnergy::limit_watts)},
      {"idle_power", "W", column_of(energies, &RankEnergy::idle_watts)},
      {"start_temperature", "degrees Celsius", column_of(traces, &TraceSummary::start_celsius)},
      {"peak_temperature", "degrees Celsius", column_of(traces, &TraceSummary::peak_celsius)},
      {"seconds", "s", column_of(traces, &TraceSummary::seconds)},
      {"joules", "J", column_of(traces, &TraceSummary::joules)},
      {"counter_joules", "J", column_of(traces, &TraceSummary::counter_joules)},
      {"mean_watts", "W", column_of(energies, &RankEnergy::mean_watts)},
      {"power_limit_share", "1", column_of(energies, &RankEnergy::limit_share)},
      {"all_throttle_reasons", "NVML's bits", column_of(traces, &TraceSummary::throttle_reasons)}};
}

}  // namespace

Telemetry::Telemetry(const Communicator& world, const std::vector<RankInfo>& ranks, bool wanted)
    : world_(world), ranks_(ranks), enabled_(wanted && ranks.front().device.is_gpu) {
  if (!enabled_) return;
  std::string problem;
  try {
    sensors_ = open_nvml(ranks[static_cast<std::size_t>(world.rank())].device.pci_id);
    idle_watts_ = sensors_->sample().watts;
  } catch (const NoSensors& error) {
    problem = error.what();
  }
  problems_ = world.all_gather(problem);
}

std::optional<Telemetry::Findings> Telemetry::findings(const Work& work) const {
  if (!enabled_) return std::nullopt;
  const std::vector<RankEnergy> energies =
      world_.all_gather(RankEnergy{.work = work.amount,
                                   .limit_watts = sensors_ ? sensors_->power_limit() : no_reading,
                                   .idle_watts = idle_watts_,
                                   .trace = trace_.summary()});
  const BoardEnergy boards(ranks_, energies);
  const auto working = std::ranges::count(problems_, std::string());
  const bool too_short = std::ranges::all_of(
      energies, [](const RankEnergy& energy) { return energy.trace.too_short(); });

  Findings found;
  if (working < world_.size()) {
    const auto first = static_cast<std::size_t>(
        std::ranges::find_if_not(problems_, &std::string::empty) - problems_.begin());
    found.summary =
        fmt::format("  no telemetry on {} of {} ranks; on {}, {}\n", world_.size() - working,
                    world_.size(), ranks_[first].host, problems_[first]);
  }
  if (working > 0 && too_short) {
    found.summary += "  too short to measure the energy, which takes a second or more\n";
  } else if (working > 0) {
    found.summary += rank_lines(
        ranks_, column_of(energies, &RankEnergy::mean_watts), "power", [&](std::size_t rank) {
          return describe_energy(energies[rank], boards.work_per_joule[rank], work.unit);
        });
    if (world_.size() > 1 && !std::isnan(boards.total_joules)) {
      found.summary += fmt::format("  {:.0f} J in all, on {} GPU{}\n", boards.total_joules,
                                   boards.boards, boards.boards == 1 ? "" : "s");
    }
  }

  Record& record = found.record;
  record.attributes = {{"status", working < world_.size() ? "missing"
                                  : too_short             ? "too_short"
                                                          : "ok"},
                       {"total_joules", boards.total_joules}};
  record.per_rank = per_rank_series(energies);
  record.per_rank.push_back(
      {"work_per_joule", fmt::format("{}/J", work.unit), boards.work_per_joule});
  record.per_rank.push_back({"gpu_name", "none", column_of(ranks_, [](const RankInfo& rank) {
                               return rank.device.name;
                             })});
  record.details = gather_samples();
  return found;
}

std::vector<Series> Telemetry::gather_samples() const {
  std::vector<Sample> own = trace_.samples();
  own.resize(std::ranges::max(world_.all_gather(own.size())));
  const std::vector<Sample> all = world_.concatenate_on_root(own);
  const Index rows = world_.size();
  return {{"time", "s", column_of(all, &Sample::seconds), rows},
          {"power", "W", column_of(all, &Sample::watts), rows},
          {"temperature", "degrees Celsius", column_of(all, &Sample::celsius), rows},
          {"sm_clock", "MHz", column_of(all, &Sample::sm_megahertz), rows},
          {"memory_clock", "MHz", column_of(all, &Sample::memory_megahertz), rows},
          {"throttle_reasons", "NVML's bits", column_of(all, &Sample::throttle_reasons), rows}};
}

}  // namespace halogrid::app
