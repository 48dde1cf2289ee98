#include "telemetry.hpp"

#include <cmath>

#include <fmt/format.h>

#include "rank_lines.hpp"
#include "runtime/column_of.hpp"
#include "runtime/quantities.hpp"
#include "telemetry/energy.hpp"

namespace halogrid::app {
namespace {

std::string describe_energy(const RankEnergy& energy, double work_per_joule,
                            std::string_view unit) {
  const TraceSummary& trace = energy.trace;
  if (std::isnan(trace.joules)) return "no reading of its power";
  std::string text = fmt::format("{:.1f} J at {:.0f} W", trace.joules, energy.mean_watts());
  if (!std::isnan(energy.limit_watts)) {
    text += fmt::format(", {:.0f}% of its limit of {:.0f}", 100 * energy.limit_share(),
                        energy.limit_watts);
  }
  if (!unit.empty()) text += fmt::format("; {:.3g} {}/J", work_per_joule, unit);
  if (trace.too_short()) text += " (under a second: too short to measure well)";
  text += fmt::format("\n    idle at {:.0f} W", energy.idle_watts);
  if (!std::isnan(trace.start_celsius))
    text += fmt::format("; from {} C up to {} C", trace.start_celsius, trace.peak_celsius);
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

Telemetry::Telemetry(const Communicator& world, const std::vector<RankInfo>& ranks,
                     const Open& open)
    : world_(world), ranks_(ranks), enabled_(open && ranks.front().device.is_gpu) {
  if (!enabled_) return;
  std::string problem;
  try {
    sensors_ = open(ranks[static_cast<std::size_t>(world.rank())].device.pci_id);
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
  const std::string problem = describe_problem();

  Findings found;
  if (std::ranges::any_of(problems_, &std::string::empty)) {
    found.summary = rank_lines(
        ranks_, column_of(energies, &RankEnergy::mean_watts), "power", [&](std::size_t rank) {
          return describe_energy(energies[rank], boards.work_per_joule[rank], work.unit);
        });
  }
  if (!problem.empty()) found.summary += fmt::format("  {}\n", problem);
  if (world_.size() > 1 && !std::isnan(boards.total_joules)) {
    found.summary += fmt::format("  {:.1f} J in all, on {}\n", boards.total_joules,
                                 counted(boards.boards, "GPU"));
  }

  const bool too_short = std::ranges::any_of(
      energies, [](const RankEnergy& energy) { return energy.trace.too_short(); });
  const char* measured = too_short ? "too_short" : "ok";
  Record& record = found.record;
  record.attributes = {{"status", problem.empty() ? measured : "missing"},
                       {"problem", problem},
                       {"total_joules", boards.total_joules}};
  record.per_rank = per_rank_series(energies);
  if (!work.unit.empty()) {
    record.per_rank.push_back(
        {"work_per_joule", fmt::format("{}/J", work.unit), boards.work_per_joule});
  }
  record.per_rank.push_back({"gpu_name", "none", column_of(ranks_, [](const RankInfo& rank) {
                               return rank.device.name;
                             })});
  record.details = gather_samples();
  return found;
}

std::string Telemetry::describe_problem() const {
  const auto first = std::ranges::find_if_not(problems_, &std::string::empty);
  if (first == problems_.end()) return "";
  return fmt::format("no telemetry on {} of {} ranks; on {}, {}",
                     world_.size() - std::ranges::count_if(problems_, &std::string::empty),
                     world_.size(),
                     ranks_[static_cast<std::size_t>(first - problems_.begin())].host, *first);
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
