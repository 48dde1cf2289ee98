#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/markup.hpp"
#include "report/axis.hpp"

namespace halogrid::report {

struct Point {
  double x = 0;
  double y = 0;
};

/// Of the area within the axes, in pixels.
struct Size {
  double width = 440;
  double height = 230;
};

inline constexpr double wide_plot = 1000;

/// There are this many colours for series.
inline constexpr std::size_t most_series = 8;

std::string series_style(std::size_t series);

/// A chart in SVG. Each style is a class of the page.
class Plot {
 public:
  Plot(Axis x, Axis y, Size size = {});

  /// It has gaps where points are not finite, and dots if there are few.
  void line(std::span<const Point> points, const std::string& style);
  void polygon(std::span<const Point> corners, const std::string& style);
  /// From the foot of the y axis, and one unit of x wide. A pointer that rests on it shows the tip.
  void bar(Point top, const std::string& style, const std::string& tip, double least_width = 0);
  /// These fill the whole area.
  void image(const std::string& address);
  void stripes(std::span<const std::string> colours);

  /// `label` is for those who cannot see it.
  [[nodiscard]] Markup finish(const std::string& label) const;

 private:
  [[nodiscard]] Point place(Point point) const;

  Axis x_;
  Axis y_;
  Size size_;
  Markup marks_;
};

}  // namespace halogrid::report
