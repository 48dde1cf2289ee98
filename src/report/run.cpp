#include "report/run.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "runtime/column_of.hpp"
#include "runtime/lines_of.hpp"

namespace halogrid::report {
namespace {

struct RateName {
  const char* dataset;
  const char* title;
  const char* unit;
};

constexpr auto rate_names =
    std::to_array<RateName>({{"gbytes_per_second", "memory", "GB/s"},
                             {"gcells_per_second", "Jacobi", "GCell/s"},
                             {"gmuls_per_second", "products", "Gmul/s"},
                             {"mhashes_per_second", "Poseidon", "Mhash/s"}});

/// A rank with no work, or a device with no known peak, has 0. Empty if all have.
std::vector<double> only_measured(std::vector<double> values) {
  const auto is_measured = [](double value) { return std::isfinite(value) && value > 0; };
  if (std::ranges::none_of(values, is_measured)) return {};
  std::ranges::replace_if(values, std::not_fn(is_measured), std::nan(""));
  return values;
}

}  // namespace

Run::Run(const SavedResult& result, std::string group)
    : result_(&result),
      group_(std::move(group)),
      record_(result.attributes(group_)),
      ranks_(result.ranks(result.has(path_of("ranks")) ? path_of("ranks") : "ranks")) {
  if (!result.has(path_of("telemetry"))) return;
  for (const auto& [name, value] : result.attributes(path_of("telemetry")).attributes)
    record_.attributes.push_back({"telemetry/" + name, value});
}

std::vector<double> Run::numbers(const std::string& name) const {
  if (!result_->has(path_of(name))) return {};
  return result_->values<double>(path_of(name));
}

std::vector<std::string> Run::texts(const std::string& name) const {
  if (!result_->has(path_of(name))) return {};
  return result_->values<std::string>(path_of(name));
}

std::vector<bool> Run::faulty(const std::string& prefix, std::size_t count) const {
  std::vector<std::string> verdicts = texts(prefix + "verdict");
  std::vector<double> values = numbers(prefix + "wrong_values");
  std::vector<double> checksums = numbers(prefix + "wrong_checksums");
  verdicts.resize(count);
  values.resize(count);
  checksums.resize(count);
  std::vector<bool> found(count);
  for (std::size_t r = 0; r < count; ++r)
    found[r] = (!verdicts[r].empty() && verdicts[r] != "ok") || values[r] > 0 || checksums[r] > 0;
  return found;
}

std::vector<RankRates> Run::rank_rates() const {
  std::vector<RankRates> found;
  for (const auto& [dataset, title, unit] : rate_names) {
    const std::vector<double> values = only_measured(numbers(dataset));
    if (values.empty()) continue;
    std::vector<double> peaks = numbers(fmt::format("peak_{}", dataset));
    if (peaks.empty() && dataset == rate_names.front().dataset) {
      peaks = column_of(ranks_,
                        [](const RankInfo& rank) { return rank.device.peak_gbytes_per_second; });
    }
    peaks.resize(values.size());
    found.push_back({title, unit, values, only_measured(peaks), faulty("", values.size())});
  }
  add_link_rates(found);
  return found;
}

void Run::add_link_rates(std::vector<RankRates>& found) const {
  const std::vector<std::string> kinds = texts("link_kind");
  for (const std::string& kind : std::set(kinds.rbegin(), kinds.rend(), std::greater())) {
    const auto of_kind = [&](const char* dataset) {
      std::vector<double> values = numbers(dataset);
      values.resize(kinds.size());
      for (std::size_t r = 0; r < kinds.size(); ++r) values[r] = kinds[r] == kind ? values[r] : 0;
      return only_measured(values);
    };
    const std::vector<double> values = of_kind("link_gbytes_per_second");
    if (values.empty()) continue;
    found.push_back({.title = "links " + kind,
                     .unit = "GB/s",
                     .values = values,
                     .peaks = {},
                     .faulty = faulty("link_", values.size()),
                     .medians = of_kind("median_link_gbytes_per_second"),
                     .of_links = true});
  }
}

Rate Run::rate() const {
  if (record_.has("gcells_per_second")) return {number("gcells_per_second"), "GCell/s"};
  if (command() == "solve") {
    return {text("status") == "ok" ? size() / number("seconds") / 1e6 : std::nan(""), "Munknown/s"};
  }
  const std::vector<RankRates> rates = rank_rates();
  if (rates.empty()) return {std::nan(""), ""};
  double sum = 0;
  for (const double value : rates.front().values) sum += std::isnan(value) ? 0 : value;
  return {sum, rates.front().unit + (rates.size() > 1 ? " of " + rates.front().title : "")};
}

double Run::size() const {
  const auto count = static_cast<double>(ranks_.size());
  for (const double size : {number("nx") * number("ny"), number("size_bytes") * count,
                            number("elements"), number("hashes")}) {
    if (!std::isnan(size)) return size;
  }
  return count;
}

std::string Run::name_of(std::size_t rank) const {
  return fmt::format("rank {}{}", rank, rank < ranks_.size() ? " on " + ranks_[rank].host : "");
}

std::string Run::name_of(std::size_t rank, const RankRates& rates) const {
  if (!rates.of_links) return name_of(rank);
  return fmt::format("from {} to {}", name_of(rank), name_of((rank + 1) % rates.values.size()));
}

std::vector<std::string> planned_groups(const SavedResult& result) {
  std::vector<std::string> groups;
  std::set<std::string> others = result.groups();
  std::map<std::string, int> uses;
  for (std::string line : lines_of(result.config())) {
    if (!line.starts_with('[')) continue;
    std::erase_if(line, [](char letter) { return letter == '[' || letter == ']'; });
    others.erase(groups.emplace_back(group_name(line, ++uses[line])));
  }
  // A user may have added notes.
  std::ranges::copy_if(others, std::back_inserter(groups), [&](const std::string& group) {
    return result.attributes(group).has("status");
  });
  return groups;
}

}  // namespace halogrid::report
