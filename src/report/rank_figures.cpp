#include "report/facts.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"

namespace halogrid::report {
namespace {

/// Steps, with one stretch for neighbours of the same peak.
std::vector<Point> outline_of(const std::vector<double>& peaks) {
  std::vector<Point> points;
  for (double rank = 0; const double peak : peaks) {
    if (points.empty() || points.back().y != peak)
      points.insert(points.end(), 2, {rank - 0.5, peak});
    points.back().x = rank++ + 0.5;
  }
  return points;
}

Figure draw_bars(const Run& run, const RankRates& rates, const std::string& peak_name) {
  constexpr std::size_t most_narrow = 64;
  constexpr double least_fault_width = 3;
  const std::size_t count = rates.values.size();
  Extent y{0, 0};
  for (const double value : rates.values) y.include(value);
  for (const double peak : rates.peaks) y.include(1.02 * peak);

  const bool is_wide = count > most_narrow;
  Plot plot(Axis::counting("rank", {-0.5, static_cast<double>(count) - 0.5}, is_wide ? 12 : 8),
            Axis::rounded(rates.unit, y), is_wide ? Size{wide_plot, 170} : Size{});
  // Faulty ranks come last, so that no neighbour hides them.
  for (const bool faulty : {false, true}) {
    for (std::size_t rank = 0; rank < count; ++rank) {
      const double value = rates.values[rank];
      if (rates.faulty[rank] != faulty || !std::isfinite(value)) continue;
      plot.bar({static_cast<double>(rank), value}, faulty ? "fault" : series_style(0),
               fmt::format("{}: {}", run.name_of(rank, rates), describe_rate({value, rates.unit})),
               faulty ? least_fault_width : 0);
    }
  }
  std::vector<Key> keys{{series_style(0), "measured"}};
  if (std::ranges::count(rates.faulty, true) > 0) keys.push_back({"fault", "has a finding"});
  if (!rates.peaks.empty()) {
    plot.line(outline_of(rates.peaks), "bound");
    keys.push_back({"bound", peak_name});
  } else if (!rates.medians.empty()) {
    plot.line(outline_of(rates.medians), "bound");
    keys.push_back({"bound", "their median"});
  }
  const std::string caption = fmt::format("By rank: {}", rates.title);
  return {caption, plot.finish(caption), keys, is_wide};
}

}  // namespace

void add_rank_bars(const Run& run, std::vector<Figure>& figures) {
  for (const RankRates& rates : run.rank_rates())
    figures.push_back(draw_bars(run, rates, "the card's peak"));

  const std::vector<double> watts = run.numbers("telemetry/mean_watts");
  if (std::ranges::none_of(watts, [](double value) { return value > 0; })) return;
  figures.push_back(draw_bars(run,
                              {"mean power", "W", watts, run.numbers("telemetry/power_limit"),
                               std::vector<bool>(watts.size())},
                              "the card's limit"));
}

}  // namespace halogrid::report
