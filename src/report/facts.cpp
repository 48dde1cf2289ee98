#include "report/facts.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/system.hpp"
#include "runtime/in_order_of.hpp"
#include "runtime/lines_of.hpp"
#include "runtime/quantities.hpp"
#include "telemetry/sensors.hpp"

namespace halogrid::report {
namespace {

/// Of a long list, the text names this many.
constexpr std::size_t most_named = 4;

std::string join(std::vector<std::string> parts, std::string_view between = ", ") {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, between));
}

std::string join_some(std::vector<std::string> parts) {
  if (parts.size() <= most_named) return join(parts);
  const std::size_t others = parts.size() - most_named + 1;
  parts.resize(most_named - 1);
  return fmt::format("{} and {} more", join(parts), others);
}

/// Empty if the value is.
std::string phrase(fmt::format_string<const std::string&> pattern, const std::string& value) {
  return value.empty() ? "" : fmt::format(pattern, value);
}

std::string phrase(fmt::format_string<double&> pattern, double value) {
  return std::isfinite(value) ? fmt::format(pattern, value) : "";
}

/// A count that a file may lack, or hold as any number.
Index whole(double value) { return value >= 0 && value < 9e18 ? static_cast<Index>(value) : -1; }

std::string count_of(const Run& run, const char* name, const char* noun, const char* ending = "s") {
  const Index count = whole(run.number(name));
  return count < 0 ? "" : counted(count, noun, ending);
}

std::vector<Fact> without_empty(std::vector<Fact> facts) {
  std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
  return facts;
}

std::string describe_hosts(const std::vector<RankInfo>& ranks) {
  std::set<std::string> hosts;
  for (const RankInfo& rank : ranks) hosts.insert(rank.host);
  return fmt::format("{} on {}: {}", counted(std::ssize(ranks), "rank"),
                     counted(std::ssize(hosts), "host"), join_some({hosts.begin(), hosts.end()}));
}

std::string describe_devices(const std::vector<RankInfo>& ranks) {
  std::map<std::string, std::set<std::string>> gpus;
  Index threads = 0;
  for (const RankInfo& rank : ranks) {
    if (rank.device.is_gpu) gpus[rank.device.name].insert(rank.device.uuid);
    threads += rank.device.host_threads;
  }
  if (gpus.empty()) return fmt::format("CPU, {} in all", counted(threads, "thread"));
  std::vector<std::string> parts;
  parts.reserve(gpus.size());
  for (const auto& [name, uuids] : gpus)
    parts.push_back(fmt::format("{} x {}", uuids.size(), name));
  return join_some(parts) + (share_gpus(ranks) ? ", shared between ranks" : "");
}

std::string describe_work(const Run& run) {
  const std::string count =
      join({count_of(run, "iterations", run.command() == "jacobi" ? "sweep" : "iteration"),
            count_of(run, "steps", "step"), count_of(run, "repetitions", "repetition")});
  return join({join({count, describe_time(run.number("seconds"))}, " in "),
               phrase("of which {} set-up", describe_time(run.number("setup_seconds"))),
               run.text("resumed") == "true" ? "with those of earlier jobs" : ""});
}

std::string describe_residual(const Run& run) {
  if (!run.record().has("relative_residual")) return "";
  const double tolerance = run.number("tolerance");
  const char* verdict = run.text("converged") == "true" ? "converged" : "not converged";
  return fmt::format("{:.3g}, relative; {}", run.number("relative_residual"),
                     std::isnan(tolerance)
                         ? "no tolerance was asked for"
                         : fmt::format("{}, with a tolerance of {:.3g}", verdict, tolerance));
}

std::string describe_inflows(const Run& run) {
  std::vector<std::string> parts;
  for (const Term side : neighbour_terms) {
    const std::string name = fmt::format("inflow_{}", term_names[side]);
    if (run.record().has(name))
      parts.push_back(fmt::format("{} {:.7g}", term_names[side], run.number(name)));
  }
  return join(parts);
}

std::string describe_spread(const Run& run, const RankRates& rates) {
  const auto describe = [&](std::size_t rank) {
    const double share =
        rates.peaks.empty() ? std::nan("") : rates.values[rank] / rates.peaks[rank];
    return describe_rate({rates.values[rank], rates.unit}) +
           phrase(" ({:.0f}% of peak)", 100 * share);
  };
  const std::vector<std::size_t> order = in_order_of(rates.values);
  if (order.size() == 1) return describe(order.front());
  return fmt::format("median {}; slowest {}, {}", describe(order[order.size() / 2]),
                     describe(order.front()), run.name_of(order.front(), rates));
}

std::string describe_errors(const Run& run) {
  std::vector<std::string> culprits;
  for (const auto& [name, noun] :
       {std::pair{"wrong_values", "value"}, {"wrong_checksums", "checksum"}}) {
    for (std::size_t rank = 0; const double count : run.numbers(name)) {
      if (count > 0)
        culprits.push_back(fmt::format("{} of {}", counted(whole(count), noun), run.name_of(rank)));
      ++rank;
    }
  }
  return join_some(culprits);
}

std::string describe_power(const Run& run) {
  const std::vector<double> watts = run.numbers("telemetry/mean_watts");
  const std::vector<std::size_t> order = in_order_of(watts);
  if (order.empty()) return run.text("telemetry/problem");
  const std::string power =
      order.size() == 1
          ? fmt::format("at {:.0f} W", watts[order.front()])
          : fmt::format("at {:.0f} to {:.0f} W a GPU", watts[order.front()], watts[order.back()]);
  return join({join({describe_energy(run.number("telemetry/total_joules")), power}, " "),
               run.text("telemetry/status") == "too_short" ? "too short to measure well" : "",
               run.text("telemetry/problem")},
              "; ");
}

std::string describe_heat(const Run& run) {
  const std::vector<double> celsius = run.numbers("telemetry/peak_temperature");
  const std::vector<std::size_t> order = in_order_of(celsius);
  if (order.empty()) return "";
  return join({fmt::format("up to {:.0f} C", celsius[order.back()]),
               order.size() > 1 ? run.name_of(order.back()) : ""});
}

void add_throttling(const Run& run, std::vector<Fact>& facts) {
  std::map<std::string, std::vector<std::string>> ranks_by_cause;
  for (std::size_t rank = 0; const double bits : run.numbers("telemetry/all_throttle_reasons"))
    ranks_by_cause[describe_throttling(whole(bits))].push_back(run.name_of(rank++));
  ranks_by_cause.erase("");
  for (const auto& [cause, ranks] : ranks_by_cause)
    facts.push_back({"throttled", fmt::format("by {}: {}", cause, join_some(ranks))});
}

}  // namespace

std::vector<Fact> job_facts(const SavedResult& result) {
  const Record head = result.attributes("/");
  const std::vector<RankInfo> ranks = result.ranks("ranks");
  return without_empty(
      {{"command", head.text("command_line")},
       {"started", join({head.text("start_time"), phrase("job {}", head.text("job_id"))})},
       {"ranks", describe_hosts(ranks)},
       {"devices", describe_devices(ranks)},
       {"software",
        join({fmt::format("halogrid {} ({})", head.text("version"), head.text("commit")),
              head.text("mpi_version"), phrase("HDF5 {}", head.text("hdf5_version")),
              phrase("CUDA {}", head.text("cuda_version")),
              phrase("driver for CUDA {}", head.text("driver_version")),
              phrase("NCCL {}", head.text("nccl_version"))})}});
}

std::vector<Fact> run_facts(const Run& run) {
  std::vector<Fact> facts;
  if (run.result().has(run.path_of("ranks"))) {
    facts = {{"ranks", "in an earlier job, " + describe_hosts(run.ranks())},
             {"devices", describe_devices(run.ranks())}};
  }
  const std::vector<RankRates> rates = run.rank_rates();
  const bool adds_up = rates.empty() || (rates.size() == 1 && rates.front().values.size() > 1);
  facts.insert(facts.end(), {{"case", join({describe_kind(run), describe_size(run)})},
                             {"time", describe_work(run)},
                             {"rate", adds_up ? describe_rate(run.rate()) : ""},
                             {"residual", describe_residual(run)},
                             {"inflow", describe_inflows(run)},
                             {"root", run.text("root_hex")}});
  for (const RankRates& one : rates) facts.push_back({one.title, describe_spread(run, one)});
  facts.insert(facts.end(), {{"wrong", describe_errors(run)},
                             {"energy", describe_power(run)},
                             {"heat", describe_heat(run)}});
  add_throttling(run, facts);
  for (const std::string& line : lines_of(run.text("findings"))) facts.push_back({"finding", line});
  facts.push_back({"not judged", run.text("not_judged")});
  return without_empty(facts);
}

std::string describe_kind(const Run& run) {
  const std::string periodic = run.text("periodic");
  return join({std::filesystem::path(run.text("problem")).filename(),
               periodic == "none" ? "" : phrase("periodic in {}", periodic), run.text("field"),
               phrase("arity {}", run.text("arity")), run.text("precision"),
               run.text("cached") == "true" ? "in the cache" : ""});
}

std::string describe_size(const Run& run) {
  const Index bytes = whole(run.number("size_bytes"));
  return join({join({run.text("nx"), run.text("ny")}, " x "),
               bytes < 0 ? "" : format_bytes(bytes) + " per vector and rank",
               count_of(run, "elements", "element"), count_of(run, "hashes", "hash", "es")});
}

std::string describe_models(const std::vector<RankInfo>& ranks) {
  std::set<std::string> names;
  for (const RankInfo& rank : ranks) names.insert(rank.device.is_gpu ? rank.device.name : "CPU");
  return join_some({names.begin(), names.end()});
}

std::string describe_time(double seconds) {
  return std::isfinite(seconds) ? format_duration(seconds) : "";
}

std::string describe_rate(const Rate& rate) {
  return std::isfinite(rate.value) ? fmt::format("{} {}", format_rate(rate.value), rate.unit) : "";
}

std::string describe_energy(double joules) { return phrase("{:.1f} J", joules); }

}  // namespace halogrid::report
