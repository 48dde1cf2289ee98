#include "report/figures.hpp"
#include "report/plot.hpp"

namespace halogrid::report {
namespace {

/// Of a long history, each run of checks gives its first, lowest and highest, so no spike is lost.
std::vector<Point> read_history(const Run& run) {
  constexpr Index most_runs = 400;
  std::vector<Point> points;
  Point last;
  run.result().scan(
      run.path_of("history/iteration"), run.path_of("history/residual_norm"),
      [&](const SavedSlab& slab) {
        const auto stride = static_cast<std::size_t>(ceil_div(slab.whole.cells(), most_runs));
        for (std::size_t at = 0; at < slab.others.size(); at += stride) {
          const auto norms = slab.others.subspan(at, std::min(stride, slab.others.size() - at));
          const auto [least, most] = std::ranges::minmax_element(norms);
          for (const auto norm : std::set{norms.begin(), least, most})
            points.push_back(
                {slab.values[at + static_cast<std::size_t>(norm - norms.begin())], *norm});
        }
        last = {slab.values.back(), slab.others.back()};
      });
  if (!points.empty() && points.back().x != last.x) points.push_back(last);
  return points;
}

}  // namespace

void add_convergence(const Run& run, std::vector<Figure>& figures) {
  if (!run.result().has(run.path_of("history/residual_norm"))) return;
  const std::vector<Point> points = read_history(run);
  if (points.empty()) return;
  // The file has the norm of rhs only in the ratio of these two.
  const double goal = run.number("tolerance") * points.back().y / run.number("relative_residual");
  Extent x{0, 1};
  Extent y;
  for (const Point point : points) {
    x.include(point.x);
    if (point.y > 0) y.include(point.y);
  }
  if (goal > 0) y.include(goal);

  Plot plot(Axis::counting(run.command() == "jacobi" ? "sweeps" : "iterations", x),
            Axis::decades("norm of rhs - A x", y));
  plot.line(points, series_style(0));
  std::vector<Key> keys{{series_style(0), "residual"}};
  if (std::ranges::count(points, 0.0, &Point::y) > 0)
    keys.front().meaning += ", with 0 at the foot";
  if (goal > 0) {
    plot.line(std::array{Point{x.least, goal}, Point{x.most, goal}}, "bound");
    keys.push_back({"bound", "tolerance"});
  }
  figures.push_back({"Convergence", plot.finish("The residual's norm at each check"), keys});
}

}  // namespace halogrid::report
