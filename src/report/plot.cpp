#include "report/plot.hpp"

#include <utility>

namespace halogrid::report {
namespace {

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

double widest_label(const Axis& axis) {
  constexpr double letter_width = 8;
  std::size_t letters = 0;
  for (const Tick& tick : axis.ticks()) letters = std::max(letters, tick.label.size());
  return letter_width * static_cast<double>(letters);
}

}  // namespace

std::string series_style(std::size_t series) { return fmt::format("s{}", series % most_series); }

Plot::Plot(Axis x, Axis y, Size size) : x_(std::move(x)), y_(std::move(y)), size_(size) {}

Point Plot::place(Point point) const {
  return {size_.width * x_.share(point.x), size_.height * (1 - y_.share(point.y))};
}

void Plot::line(std::span<const Point> points, const std::string& style) {
  constexpr std::size_t most_dots = 40;
  Markup path;
  bool is_joined = false;
  for (const Point point : points) {
    const bool continues = std::exchange(is_joined, is_finite(point));
    if (!is_joined) continue;
    const auto [x, y] = place(point);
    path += Markup("{}{:.1f} {:.1f}", continues ? 'L' : 'M', x, y);
    if (points.size() <= most_dots && style != "bound")
      marks_ += Markup(R"(<circle class="area {}" cx="{:.1f}" cy="{:.1f}" r="3"/>)", style, x, y);
  }
  marks_ += Markup("<path class=\"line {}\" d=\"{}\"/>\n", style, path);
}

void Plot::polygon(std::span<const Point> corners, const std::string& style) {
  Markup list;
  for (const Point corner : corners)
    list += Markup("{:.1f},{:.1f} ", place(corner).x, place(corner).y);
  marks_ += Markup("<polygon class=\"area {}\" points=\"{}\"/>\n", style, list);
}

void Plot::bar(Point top, const std::string& style, const std::string& tip, double least_width) {
  const auto [x, y] = place(top);
  const double pitch = place({top.x + 0.5, 0}).x - place({top.x - 0.5, 0}).x;
  // Gaps of less than a pixel would make a pattern.
  const double width = std::max(least_width, pitch < 5 ? pitch : std::min(0.8 * pitch, 70.0));
  marks_ += Markup(
      "<rect class=\"bar area {}\" shape-rendering=\"crispEdges\" x=\"{:.3f}\" y=\"{:.1f}\" "
      "width=\"{:.3f}\" height=\"{:.1f}\"><title>{}</title></rect>\n",
      style, x - width / 2, y, width, size_.height - y, tip);
}

void Plot::image(const std::string& address) {
  marks_ += Markup(
      "<image width=\"{:.1f}\" height=\"{:.1f}\" preserveAspectRatio=\"none\" href=\"{}\"/>\n",
      size_.width, size_.height, address);
}

void Plot::stripes(std::span<const std::string> colours) {
  const double pitch = size_.width / static_cast<double>(colours.size());
  // Each covers the rest, so that no seam shows.
  for (double x = 0; const std::string& colour : colours) {
    marks_ += Markup(R"(<rect fill="{}" x="{:.1f}" width="{:.1f}" height="{:.1f}"/>)", colour, x,
                     size_.width - x, size_.height);
    x += pitch;
  }
}

Markup Plot::finish(const std::string& label) const {
  const auto [width, height] = size_;
  const double left = std::max(66.0, 30 + widest_label(y_));
  const double right = std::max(16.0, widest_label(x_) / 2);
  constexpr double top = 10;
  constexpr double bottom = 44;

  Markup axes;
  for (const Tick& tick : y_.ticks()) {
    axes += Markup(
        R"(<path class="rule" d="M0 {0:.1f}h{1:.1f}"/><path class="frame" d="M0 {0:.1f}h-4"/>)"
        R"(<text x="-7" y="{0:.1f}" dy="4" text-anchor="end">{2}</text>)",
        place({0, tick.value}).y, width, tick.label);
  }
  for (double free_from = -HUGE_VAL; const Tick& tick : x_.ticks()) {
    const double x = place({tick.value, 0}).x;
    axes += Markup(R"(<path class="frame" d="M{:.1f} {:.1f}v4"/>)", x, height);
    if (x < free_from) continue;
    axes += Markup(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", x, height + 18,
                   tick.label);
    free_from = x + widest_label(x_) + 6;
  }
  axes += Markup(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", width / 2,
                 height + 37, x_.title());
  axes += Markup(
      R"svg(<text transform="rotate(-90)" x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)svg",
      -height / 2, 13 - left, y_.title());
  return Markup(
      "<svg role=\"img\" aria-label=\"{0}\" width=\"{3:.0f}\" viewBox=\"{1:.0f} {2:.0f} {3:.0f} "
      "{4:.0f}\">\n"
      "{5}\n{6}<rect class=\"frame\" width=\"{7:.1f}\" height=\"{8:.1f}\"/></svg>\n",
      label, -left, -top, left + width + right, top + height + bottom, axes, marks_, width, height);
}

}  // namespace halogrid::report
