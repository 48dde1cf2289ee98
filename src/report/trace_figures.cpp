#include "grid/block_arrays.hpp"
#include "report/figures.hpp"
#include "report/plot.hpp"

namespace halogrid::report {
namespace {

/// One of the sampled series, of shape (ranks, samples).
class Trace {
 public:
  Trace(const Run& run, std::string name) : run_(run), name_(std::move(name)) {
    for_each_sample([&](const Block& whole, std::size_t /*rank*/, Point sample) {
      whole_ = whole;
      times_.include(sample.x);
      values_.include(sample.y);
    });
  }

  [[nodiscard]] bool empty() const { return values_.empty(); }

  /// The y axis also covers `range`, whose top is a limit if it has a name.
  [[nodiscard]] Figure draw(const std::string& caption, const std::string& unit, Extent range,
                            const std::string& limit_name) const {
    const double limit = range.most;
    range.include(values_.least);
    range.include(values_.most);
    range.include(1.02 * range.most);
    Plot plot(Axis::exact("seconds", times_), Axis::rounded(unit, range));
    std::vector<Key> keys =
        whole_.rows.size() <= Index{most_series} ? draw_each_rank(plot) : draw_band(plot);
    if (limit > 0) {
      plot.line(std::array{Point{times_.least, limit}, Point{times_.most, limit}}, "bound");
      keys.push_back({"bound", limit_name});
    }
    return {caption, plot.finish(caption), keys};
  }

 private:
  template <class Visit>
  void for_each_sample(Visit visit) const {
    run_.result().scan(run_.path_of("telemetry/time"), run_.path_of(name_),
                       [&](const SavedSlab& slab) {
                         std::size_t i = 0;
                         for_each_cell(slab.block, [&](Index rank, Index /*column*/) {
                           const Point sample{slab.values[i], slab.others[i]};
                           ++i;
                           if (std::isfinite(sample.x) && std::isfinite(sample.y))
                             visit(slab.whole, static_cast<std::size_t>(rank), sample);
                         });
                       });
  }

  std::vector<Key> draw_each_rank(Plot& plot) const {
    std::vector<std::vector<Point>> lines(static_cast<std::size_t>(whole_.rows.size()));
    for_each_sample([&](const Block& /*whole*/, std::size_t rank, Point sample) {
      lines[rank].push_back(sample);
    });
    std::vector<Key> keys;
    for (std::size_t rank = 0; rank < lines.size(); ++rank) {
      plot.line(lines[rank], series_style(rank));
      keys.push_back({series_style(rank), fmt::format("rank {}", rank)});
    }
    return keys;
  }

  std::vector<Key> draw_band(Plot& plot) const {
    struct Spell {
      Extent values;
      Point sum;
      double samples = 0;
    };
    // Long enough to hold a sample of every rank.
    std::vector<Spell> spells(
        static_cast<std::size_t>(std::clamp<Index>(whole_.columns.size() / 2, 1, 220)));
    const Axis time = Axis::exact("", times_);
    for_each_sample([&](const Block& /*whole*/, std::size_t /*rank*/, Point sample) {
      const auto at =
          static_cast<std::size_t>(time.share(sample.x) * static_cast<double>(spells.size()));
      Spell& spell = spells[std::min(at, spells.size() - 1)];
      spell.values.include(sample.y);
      spell.sum = {spell.sum.x + sample.x, spell.sum.y + sample.y};
      ++spell.samples;
    });
    std::vector<Point> mean;
    std::vector<Point> outline;
    for (const auto& [values, sum, samples] : spells) {
      if (samples == 0) continue;
      mean.push_back({sum.x / samples, sum.y / samples});
      outline.push_back({mean.back().x, values.most});
      outline.insert(outline.begin(), {mean.back().x, values.least});
    }
    plot.polygon(outline, "band");
    plot.line(mean, series_style(0));
    return {{series_style(0), fmt::format("mean of {} ranks", whole_.rows.size())},
            {"band", "lowest to highest"}};
  }

  const Run& run_;
  std::string name_;
  Block whole_;
  Extent times_{0, 0};
  Extent values_;
};

}  // namespace

void add_traces(const Run& run, std::vector<Figure>& figures) {
  if (!run.result().has(run.path_of("telemetry/time"))) return;
  Extent limits{0, 0};
  for (const double limit : run.numbers("telemetry/power_limit")) limits.include(limit);
  if (const Trace power(run, "telemetry/power"); !power.empty())
    figures.push_back(power.draw("Power over time", "W", limits, "the highest limit"));
  if (const Trace heat(run, "telemetry/temperature"); !heat.empty())
    figures.push_back(heat.draw("Temperature over time", "degrees Celsius", {}, ""));
}

}  // namespace halogrid::report
