#include "report/scaling.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace halogrid::report {
namespace {

using Members = std::vector<std::size_t>;

/// Splits them into classes whose `measure` is within a factor of `spread`.
std::vector<Members> classes_of(Members members, const auto& measure, double spread) {
  std::ranges::sort(members, {}, [&](std::size_t i) { return std::pair{measure(i), i}; });
  std::vector<Members> classes;
  for (const std::size_t member : members) {
    if (classes.empty() || measure(member) > spread * measure(classes.back().front()))
      classes.emplace_back();
    classes.back().push_back(member);
  }
  return classes;
}

std::vector<ScalingStep> steps_of(std::span<const Timing> timings, const Members& members) {
  std::map<Index, std::vector<double>> rates;
  for (const std::size_t member : members)
    rates[timings[member].ranks].push_back(timings[member].rate);
  std::vector<ScalingStep> steps;
  for (auto& [ranks, repeats] : rates) {
    std::ranges::sort(repeats);
    const double median = (repeats[(repeats.size() - 1) / 2] + repeats[repeats.size() / 2]) / 2;
    ScalingStep& step = steps.emplace_back(ScalingStep{.ranks = ranks, .rate = median});
    step.speedup = median / steps.front().rate;
    step.efficiency =
        step.speedup * static_cast<double>(steps.front().ranks) / static_cast<double>(ranks);
  }
  return steps;
}

}  // namespace

std::vector<Scaling> find_scaling(std::span<const Timing> timings) {
  // Square grids cannot grow in exact proportion.
  constexpr double weak_spread = 1.05;
  const auto size = [&](std::size_t i) { return timings[i].size; };
  const auto share = [&](std::size_t i) { return size(i) / static_cast<double>(timings[i].ranks); };
  const auto ranks = [&](std::size_t i) { return timings[i].ranks; };

  std::map<std::string, Members> kinds;
  for (std::size_t i = 0; i < timings.size(); ++i) kinds[timings[i].kind].push_back(i);
  std::vector<Scaling> found;
  const auto add = [&](Growth growth, const Members& members) {
    std::vector<ScalingStep> steps = steps_of(timings, members);
    const std::size_t base = std::ranges::min(members, {}, ranks);
    if (steps.size() > 1) found.push_back({timings[base].kind, growth, base, std::move(steps)});
  };
  for (const auto& [kind, members] : kinds) {
    const std::size_t before = found.size();
    for (const Members& alike : classes_of(members, size, 1)) add(Growth::strong, alike);
    for (const Members& alike : classes_of(members, share, weak_spread)) add(Growth::weak, alike);
    if (found.size() == before) add(Growth::uneven, members);
  }
  return found;
}

}  // namespace halogrid::report
