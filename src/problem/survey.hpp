#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "problem/system.hpp"
#include "runtime/communicator.hpp"

namespace halogrid {

/// The power of two that brings a size near 1.
inline double scale_for(double size) { return std::ldexp(1.0, -std::ilogb(size)); }

/// The least and greatest of some values; `low > high` if there are none.
struct Extremes {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(const Extremes& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }
  [[nodiscard]] bool uniform() const { return low >= high; }
  /// The common value of uniform values, or 0 if there are none.
  [[nodiscard]] double value() const { return low > high ? 0 : low; }
  [[nodiscard]] double largest_magnitude() const {
    return low > high ? 0 : std::max(std::abs(low), std::abs(high));
  }
};

/// What a solver must know of a whole system before it lays out its arrays.
struct Survey {
  PerTerm<Extremes> all;
  /// Without the cells where a term is special: for a neighbour, those where it lies beyond the
  /// grid; for rhs, those next to any side, where it may hold boundary values.
  PerTerm<Extremes> inside;
  double smallest_center = std::numeric_limits<double>::infinity();
  /// Whether some coupled cell's coefficients do not add up to 0, as they all do in a closed box.
  bool leaks = false;
  /// Unless it leaks: whether some cell is coupled to no neighbour, and a hash of the faces that
  /// couple one way only, 0 if there are none. Those tell a fixed value from an obstacle.
  bool has_uncoupled_cells = false;
  std::uint64_t one_way_faces = 0;
  /// Of the shape and all values, the same for any number of ranks.
  std::uint64_t hash = 0;

  /// Whether nothing pins the level of x, as in a box with no flux through its walls.
  [[nodiscard]] bool closed() const;
};

/// Collective. Reads the system once, each rank its share of the rows. Throws an AgreedError that
/// names the place if a value is not finite or a center is 0.
Survey survey_system(const Communicator& world, const System& system);

}  // namespace halogrid
