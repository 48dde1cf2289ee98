#include "report/axis.hpp"

#include <limits>

#include <fmt/format.h>

namespace halogrid::report {
namespace {

double bounded(double value) {
  constexpr double largest = std::numeric_limits<double>::max();
  return std::clamp(value, -largest, largest);
}

double magnitude_of(Extent extent) {
  return std::max(std::abs(extent.least), std::abs(extent.most));
}

/// Widens one that rounding alone could account for.
Extent with_room(Extent extent) {
  if (extent.empty()) return {0, 1};
  const double magnitude = magnitude_of(extent);
  if (magnitude < 1e-280) return {-1, 1};
  if (extent.most - extent.least > 1e-13 * magnitude) return extent;
  return {bounded(extent.least - magnitude / 10), bounded(extent.most + magnitude / 10)};
}

/// 1, 2 or 5 times a power of ten.
double step_of(Extent extent, double steps) {
  const double rough = extent.most / steps - extent.least / steps;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (rough <= 1.2 * factor * power) return bounded(factor * power);
  }
  return bounded(10 * power);
}

}  // namespace

Axis Axis::linear(std::string title, Extent extent, double step) {
  Axis axis(std::move(title), extent);
  const int digits = std::max(6, 2 + static_cast<int>(std::log10(magnitude_of(extent) / step)));
  constexpr double slack = 1e-9;
  const double first = std::ceil(extent.least / step - slack);
  for (int i = 0; first + i <= extent.most / step + slack; ++i) {
    const double value = bounded((first + i) * step);
    axis.ticks_.push_back({value, fmt::format("{:.{}g}", value, digits)});
  }
  return axis;
}

Axis Axis::exact(std::string title, Extent extent, double steps) {
  extent = with_room(extent);
  return linear(std::move(title), extent, step_of(extent, std::max(2.0, steps)));
}

Axis Axis::counting(std::string title, Extent extent, double steps) {
  extent = with_room(extent);
  return linear(std::move(title), extent, std::max(1.0, step_of(extent, std::max(2.0, steps))));
}

Axis Axis::rounded(std::string title, Extent extent) {
  extent = with_room(extent);
  const double step = step_of(extent, 5);
  return linear(std::move(title),
                {bounded(std::floor(extent.least / step) * step),
                 bounded(std::ceil(extent.most / step) * step)},
                step);
}

Axis Axis::logarithmic(std::string title, Extent extent, double base) {
  if (extent.empty()) extent = {1, 1};
  // Exact powers must not gain a step by rounding.
  constexpr double slack = 1e-9;
  const auto first = static_cast<int>(std::floor(std::log(extent.least) / std::log(base) + slack));
  const int last = std::max(
      first + 1, static_cast<int>(std::ceil(std::log(extent.most) / std::log(base) - slack)));
  Axis axis(std::move(title), {static_cast<double>(first), static_cast<double>(last)});
  axis.base_ = base;
  constexpr int most_steps = 10;
  const int stride = 1 + (last - first - 1) / most_steps;
  for (int power = first + (last - first) % stride; power <= last; power += stride) {
    const double value = std::pow(base, power);
    axis.ticks_.push_back(
        {value, base == 10 ? fmt::format("1e{}", power) : fmt::format("{}", value)});
  }
  return axis;
}

Axis Axis::decades(std::string title, Extent extent) {
  return logarithmic(std::move(title), extent, 10);
}

Axis Axis::doublings(std::string title, Extent extent) {
  return logarithmic(std::move(title), extent, 2);
}

double Axis::share(double value) const {
  if (base_ > 0) value = std::log(value) / std::log(base_);
  // Halves, since the whole span may overflow.
  const double part = (value / 2 - extent_.least / 2) / (extent_.most / 2 - extent_.least / 2);
  return part > 0 ? std::min(part, 1.0) : 0;
}

}  // namespace halogrid::report
