#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace halogrid::report {

/// Of the finite values that it was given.
struct Extent {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;

  void include(double value) {
    if (!std::isfinite(value)) return;
    least = std::min(least, value);
    most = std::max(most, value);
  }

  [[nodiscard]] bool empty() const { return least > most; }
};

struct Tick {
  double value = 0;
  std::string label;
};

/// Any extent gives a usable axis: an empty one, a single value, and all that doubles hold.
class Axis {
 public:
  /// With no ticks.
  Axis() = default;

  /// From end to end, with about `steps` steps between ticks.
  static Axis exact(std::string title, Extent extent, double steps = 6);
  /// The same, with ticks at whole numbers only.
  static Axis counting(std::string title, Extent extent, double steps = 6);
  /// Widened to the next ticks.
  static Axis rounded(std::string title, Extent extent);
  /// Logarithmic, and widened to powers of ten. The extent must be above 0.
  static Axis decades(std::string title, Extent extent);
  /// Logarithmic, with ticks at powers of two.
  static Axis doublings(std::string title, Extent extent);

  /// From 0 at its start to 1 at its end, and no further.
  [[nodiscard]] double share(double value) const;

  [[nodiscard]] const std::string& title() const { return title_; }
  [[nodiscard]] std::span<const Tick> ticks() const { return ticks_; }

 private:
  Axis(std::string title, Extent extent) : title_(std::move(title)), extent_(extent) {}

  static Axis linear(std::string title, Extent extent, double step);
  static Axis logarithmic(std::string title, Extent extent, double base);

  std::string title_;
  /// Of the logarithms, if there is a base.
  Extent extent_{0, 1};
  double base_ = 0;
  std::vector<Tick> ticks_;
};

}  // namespace halogrid::report
