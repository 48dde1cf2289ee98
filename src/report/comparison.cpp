#include "report/comparison.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/facts.hpp"
#include "report/plot.hpp"
#include "runtime/column_of.hpp"
#include "runtime/lines_of.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::report {
namespace {

using Entry = Comparison::Entry;

std::set<std::string> options_of(const Run& run) {
  // These give the size or the length of a run, or are described already.
  static const std::set<std::string> others{"nx",
                                            "ny",
                                            "dx",
                                            "dy",
                                            "size",
                                            "count",
                                            "hashes",
                                            "sweeps",
                                            "steps",
                                            "repetitions",
                                            "duration",
                                            "max-iterations",
                                            "checkpoint-every",
                                            "seed",
                                            "offset",
                                            "input",
                                            "problem",
                                            "periodic",
                                            "precision",
                                            "field",
                                            "arity"};
  std::set<std::string> options;
  for (const std::string& line : lines_of(run.text("config"))) {
    if (!others.contains(line.substr(0, line.find(' ')))) options.insert(line);
    // Files of one name may differ.
    if (line.starts_with("input ") && run.record().has("problem_hash"))
      options.insert("problem " + run.text("problem_hash"));
  }
  for (const std::string& line : lines_of(run.result().config())) {
    if (line.starts_with("transport ")) options.insert(line);
  }
  return options;
}

/// Leaves each with the options that set it apart, which then make it a case of its own.
void tell_apart(std::vector<Entry>& entries) {
  std::map<std::string, std::size_t> uses;
  for (const Entry& entry : entries) {
    for (const std::string& option : entry.options) ++uses[option];
  }
  for (Entry& entry : entries) {
    std::erase_if(entry.options,
                  [&](const std::string& option) { return uses[option] == entries.size(); });
    for (const std::string& option : entry.options) entry.timing.kind += ", " + option;
  }
}

/// A column that is the same in all rows becomes a fact, or nothing if it is empty.
void tabulate(const std::vector<Entry>& entries, Section& section) {
  Table table{"", {}, std::vector<std::vector<std::string>>(entries.size())};
  const auto add = [&](const std::string& name, const auto& get) {
    const std::vector<std::string> cells = column_of(entries, get);
    if (!table.columns.empty() && std::ranges::count(cells, cells.front()) == std::ssize(cells)) {
      if (!cells.front().empty()) section.facts.push_back({name, cells.front()});
      return;
    }
    table.columns.push_back(name);
    for (std::size_t r = 0; r < cells.size(); ++r) table.rows[r].push_back(cells[r]);
  };
  add("run", &Entry::name);
  add("status", &Entry::status);
  add("ranks", [](const Entry& entry) { return std::to_string(entry.timing.ranks); });
  add("devices", &Entry::models);
  add("case", &Entry::kind);
  add("options", [](const Entry& entry) { return fmt::to_string(fmt::join(entry.options, ", ")); });
  add("size", &Entry::size);
  add("time", [](const Entry& entry) { return describe_time(entry.seconds); });
  add("energy", [](const Entry& entry) { return describe_energy(entry.joules); });
  add("rate", [](const Entry& entry) { return describe_rate({entry.timing.rate, entry.unit}); });
  add("relative", [&](const Entry& entry) {
    const double ratio = entry.timing.rate / entries.front().timing.rate;
    return std::isfinite(ratio) ? fmt::format("{:.2f}", ratio) : "";
  });
  section.tables.push_back(std::move(table));
}

std::string title_of(const Scaling& scaling, const Entry& base) {
  constexpr std::array growths{"Strong scaling", "Weak scaling", "Scaling at uneven sizes"};
  std::string title = growths.at(static_cast<std::size_t>(scaling.growth));
  if (!base.size.empty())
    title += (scaling.growth == Growth::strong ? " at " : " from ") + base.size;
  return fmt::format("{}: {}", title, scaling.kind);
}

Table tabulate(const Scaling& scaling, const Entry& base) {
  Table table{title_of(scaling, base), {"ranks", "rate", "speed-up", "efficiency"}, {}};
  for (const ScalingStep& step : scaling.steps) {
    table.rows.push_back({std::to_string(step.ranks), describe_rate({step.rate, base.unit}),
                          fmt::format("{:.2f}", step.speedup),
                          fmt::format("{:.0f}%", 100 * step.efficiency)});
  }
  return table;
}

void draw(const Scaling& scaling, const Entry& base, std::vector<Figure>& figures) {
  std::vector<Point> speedups;
  std::vector<Point> efficiencies;
  for (const ScalingStep& step : scaling.steps) {
    speedups.push_back({static_cast<double>(step.ranks), step.speedup});
    efficiencies.push_back({static_cast<double>(step.ranks), 100 * step.efficiency});
  }
  const Extent ranks{speedups.front().x, speedups.back().x};
  const auto add = [&](const std::string& caption, const std::vector<Point>& points, Extent y,
                       const auto& make_axis, Point ideal_end) {
    for (const Point point : points) y.include(point.y);
    y.include(ideal_end.y);
    Plot plot(Axis::doublings("ranks", ranks), make_axis(y));
    plot.line(std::array{points.front(), ideal_end}, "bound");
    plot.line(points, series_style(0));
    figures.push_back(
        {caption, plot.finish(caption), {{series_style(0), "measured"}, {"bound", "ideal"}}});
  };
  add(title_of(scaling, base), speedups, {}, std::bind_front(Axis::doublings, "speed-up"),
      {ranks.most, ranks.most / ranks.least});
  add(fmt::format("Its efficiency, against {}", counted(base.timing.ranks, "rank")), efficiencies,
      {0, 105}, std::bind_front(Axis::rounded, "efficiency, %"), {ranks.most, 100});
}

void add_scaling(std::vector<Entry> entries, Section& section) {
  const auto differs = [&](const Entry& entry) {
    return entry.timing.ranks != entries.front().timing.ranks;
  };
  if (std::ranges::none_of(entries, differs)) return;
  if (std::ranges::any_of(entries, &Entry::shares_gpus))
    section.facts.push_back({"caution", "ranks that share a GPU say nothing about scaling"});
  if (std::erase_if(entries, std::mem_fn(&Entry::resumed)) > 0)
    section.facts.push_back(
        {"left out", "of the scaling: resumed runs, whose ranks may have changed"});
  std::erase_if(entries, [](const Entry& entry) {
    return entry.status != "ok" || !std::isnormal(entry.timing.rate) || entry.timing.rate < 0 ||
           !std::isnormal(entry.timing.size);
  });
  const std::vector<Scaling> found = find_scaling(column_of(entries, &Entry::timing));
  if (found.empty())
    section.facts.push_back(
        {"scaling", "none: it takes good runs of one case on one model of device"});
  for (const Scaling& scaling : found) {
    section.tables.push_back(tabulate(scaling, entries[scaling.base]));
    draw(scaling, entries[scaling.base], section.figures);
  }
}

}  // namespace

void Comparison::add(const Run& run) {
  const Rate rate = run.rate();
  const std::string kind = describe_kind(run);
  const std::string models = describe_models(run.ranks());
  const std::string file = run.result().path();
  entries_.push_back({.command = run.command(),
                      .name = run.group() == run.command() ? file : file + ": " + run.group(),
                      .status = run.text("status"),
                      .models = models,
                      .kind = kind,
                      .size = describe_size(run),
                      .options = options_of(run),
                      .shares_gpus = share_gpus(run.ranks()),
                      .resumed = run.text("resumed") == "true",
                      .seconds = run.number("seconds"),
                      .joules = run.number("telemetry/total_joules"),
                      .unit = rate.unit,
                      .timing = {.kind = kind.empty() ? models : kind + ", on " + models,
                                 .ranks = std::ssize(run.ranks()),
                                 .size = run.size(),
                                 .rate = rate.value}});
}

std::vector<Section> Comparison::sections() const {
  const auto ranks = [](const Entry& entry) { return entry.timing.ranks; };
  std::vector<Section> sections;
  std::set<std::string> seen;
  for (const Entry& first : entries_) {
    if (!seen.insert(first.command).second) continue;
    std::vector<Entry> alike;
    for (const Entry& entry : entries_) {
      if (entry.command == first.command)
        alike.insert(std::ranges::upper_bound(alike, ranks(entry), {}, ranks), entry);
    }
    if (alike.size() < 2) continue;
    Section& section = sections.emplace_back(Section{.title = first.command + ", compared"});
    tell_apart(alike);
    tabulate(alike, section);
    if (first.command != "check") add_scaling(alike, section);
  }
  return sections;
}

}  // namespace halogrid::report
