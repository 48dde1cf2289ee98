#include "health/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/quantities.hpp"
#include "telemetry/sensors.hpp"

namespace halogrid::health {
namespace {

/// Gives the figures their median. Of two middle ones it takes the faster, so that one slow half
/// does not excuse itself. Nor does it take any of the `spoilt` slowest, which one fault can cause.
void compare(std::vector<Judged*> alike, double least_share, std::size_t spoilt) {
  std::erase_if(alike, [](const Judged* one) { return std::isnan(one->figure.rate); });
  if (alike.size() < 2) return;
  std::ranges::sort(alike, {}, [](const Judged* one) { return one->figure.rate; });
  const double median = alike[std::clamp(spoilt, alike.size() / 2, alike.size() - 1)]->figure.rate;
  for (Judged* one : alike) {
    one->median = median;
    one->slow = one->slow || one->figure.rate < least_share * median;
  }
}

void judge_devices(const std::vector<RankInfo>& ranks, const std::vector<RankFigures>& figures,
                   std::vector<RankVerdict>& verdicts) {
  std::map<std::string, int> ranks_on_gpu;
  for (const RankInfo& rank : ranks) ++ranks_on_gpu[rank.device.uuid];
  for (std::size_t t = 0; t < trials.size(); ++t) {
    std::map<std::tuple<std::string, int, int>, std::vector<Judged*>> kinds;
    for (std::size_t r = 0; r < ranks.size(); ++r) {
      const DeviceInfo& device = ranks[r].device;
      const int sharers = ranks_on_gpu[device.uuid];
      Judged& load = verdicts[r].loads.at(t);
      load.figure = figures[r].loads.at(t);
      if (const double peak = trials.at(t).peak(device); peak > 0) load.peak = peak / sharers;
      load.slow = load.figure.rate < trials.at(t).least_share * load.peak;
      kinds[{device.name, device.units, sharers}].push_back(&load);
    }
    for (const auto& [kind, alike] : kinds) compare(alike, least_share_of_devices, 1);
  }
  for (std::size_t r = 0; r < ranks.size(); ++r)
    verdicts[r].throttled = is_faulty_throttling(figures[r].throttle_reasons);
}

void judge_links(const std::vector<RankInfo>& ranks, const std::vector<RankFigures>& figures,
                 std::vector<RankVerdict>& verdicts) {
  std::map<std::string, std::vector<Judged*>> kinds;
  const auto links = static_cast<std::size_t>(link_count(static_cast<int>(ranks.size())));
  for (std::size_t r = 0; r < links; ++r) {
    RankVerdict& verdict = verdicts[r];
    const bool within = ranks[r].host == ranks[(r + 1) % ranks.size()].host;
    verdict.link_kind = within ? "within a node" : "between nodes";
    verdict.link.figure = figures[r].link;
    kinds[verdict.link_kind].push_back(&verdict.link);
  }
  // A bad GPU or adapter is an end of two links.
  for (const auto& [kind, alike] : kinds) compare(alike, least_share_of_links, 2);
}

std::string name_of(const std::vector<RankInfo>& ranks, std::size_t rank) {
  const auto& [host, cores, device] = ranks[rank];
  return fmt::format("rank {} on {} ({})", rank, host,
                     device.is_gpu ? "PCI " + device.pci_id : "cores " + cores);
}

void add_findings(std::vector<std::string>& findings, const std::string& subject,
                  const Judged& judged, const char* unit) {
  const auto [rate, wrong] = judged.figure;
  if (wrong > 0) findings.push_back(fmt::format("wrong: {}: {}", subject, counted(wrong, "error")));
  if (!judged.slow) return;
  std::string text = fmt::format("slow: {}: {} {}", subject, format_rate(rate), unit);
  for (const auto& [reference, name] : {std::pair{judged.peak, "its card's peak"},
                                        std::pair{judged.median, "the median of its like"}}) {
    if (!std::isnan(reference))
      text += fmt::format(", {:.0f}% of {}", 100 * rate / reference, name);
  }
  findings.push_back(text);
}

std::string words(bool wrong, bool slow, bool throttled) {
  std::vector<const char*> found;
  if (wrong) found.push_back("wrong");
  if (slow) found.push_back("slow");
  if (throttled) found.push_back("throttled");
  return found.empty() ? "ok" : fmt::to_string(fmt::join(found, ", "));
}

bool is_wrong(const Judged& judged) { return judged.figure.wrong > 0; }

}  // namespace

std::string RankVerdict::device_words() const {
  return words(std::ranges::any_of(loads, is_wrong), std::ranges::any_of(loads, &Judged::slow),
               throttled);
}

std::string RankVerdict::link_words() const {
  return std::isnan(link.figure.rate) ? "" : words(is_wrong(link), link.slow, false);
}

Verdict judge(const std::vector<RankInfo>& ranks, const std::vector<RankFigures>& figures) {
  Verdict verdict;
  verdict.ranks.resize(ranks.size());
  judge_devices(ranks, figures, verdict.ranks);
  judge_links(ranks, figures, verdict.ranks);

  for (std::size_t r = 0; r < ranks.size(); ++r) {
    const RankVerdict& rank = verdict.ranks[r];
    const std::string name = name_of(ranks, r);
    for (std::size_t t = 0; t < trials.size(); ++t) {
      add_findings(verdict.findings, fmt::format("{} in {}", name, trials.at(t).name),
                   rank.loads.at(t), trials.at(t).unit);
    }
    if (rank.throttled) {
      verdict.findings.push_back(fmt::format("throttled: {}: by {}", name,
                                             describe_throttling(figures[r].throttle_reasons)));
    }
    add_findings(verdict.findings,
                 fmt::format("the link {} from {} to {}", rank.link_kind, name,
                             name_of(ranks, (r + 1) % ranks.size())),
                 rank.link, "GB/s");
    verdict.has_wrong_values = verdict.has_wrong_values || is_wrong(rank.link) ||
                               std::ranges::any_of(rank.loads, is_wrong);
  }
  return verdict;
}

}  // namespace halogrid::health
