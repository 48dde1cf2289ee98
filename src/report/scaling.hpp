#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/index.hpp"

namespace halogrid::report {

struct Timing {
  /// Only those of one kind make a series.
  std::string kind;
  Index ranks = 0;
  /// Of the problem, and of the work on it in a second. Both are above 0.
  double size = 0;
  double rate = 0;
};

/// Whether the problem's size is the same in all, the same for each rank, or neither.
enum class Growth : std::uint8_t { strong, weak, uneven };

struct ScalingStep {
  Index ranks = 0;
  /// The median, if there are several timings.
  double rate = 0;
  /// These compare with the step of the fewest ranks.
  double speedup = 1;
  double efficiency = 1;
};

struct Scaling {
  std::string kind;
  Growth growth = Growth::strong;
  /// The position of a timing with the fewest ranks.
  std::size_t base = 0;
  /// Two or more, with ever more ranks.
  std::vector<ScalingStep> steps;
};

std::vector<Scaling> find_scaling(std::span<const Timing> timings);

}  // namespace halogrid::report
