#pragma once

#include <array>
#include <cmath>
#include <variant>

#include "device/host_device.hpp"
#include "sweep/pass.hpp"

// One Jacobi update, x' = (1 - omega) x + source + the weighted neighbours, for each structure
// that a system can have. The order of operations is fixed, so every device gets the same bits.

namespace halogrid {

/// A row of the system times omega / center, with the neighbours moved to the right-hand side.
template <class T>
struct Weights {
  T source;
  T west;
  T east;
  T south;
  T north;
};

template <class T>
HALOGRID_HOST_DEVICE T add_neighbours(T sum, const Weights<T>& weights, const Neighbourhood<T>& x) {
  sum = std::fma(weights.south, x.south, sum);
  sum = std::fma(weights.west, x.west, sum);
  sum = std::fma(weights.east, x.east, sum);
  return std::fma(weights.north, x.north, sum);
}

/// A row's weights, where the first `FieldCount` vary from cell to cell.
template <class T, std::size_t FieldCount>
HALOGRID_HOST_DEVICE Weights<T> weights_of_cell(Weights<T> uniform,
                                                const std::array<T, FieldCount>& fields) {
  if constexpr (FieldCount == 1) uniform.source = fields[0];
  if constexpr (FieldCount == 5) uniform = {fields[0], fields[1], fields[2], fields[3], fields[4]};
  return uniform;
}

/// All four neighbours weigh the same in every cell, and the source is uniform.
template <class T, bool Damped>
struct EqualWeightsRule {
  using Value = T;
  static constexpr int field_count = 0;
  static constexpr int operations = Damped ? 4 : 3;

  Weights<T> uniform;
  T keep;

  [[nodiscard]] HALOGRID_HOST_DEVICE T from_pair_sums(T north_east, T south_west, T center) const {
    const T base = Damped ? std::fma(keep, center, uniform.source) : uniform.source;
    return std::fma(uniform.west, north_east + south_west, base);
  }

  HALOGRID_HOST_DEVICE T operator()(const Neighbourhood<T>& x,
                                    const std::array<T, 0>& /*fields*/) const {
    return from_pair_sums(x.north + x.east, x.south + x.west, x.center);
  }
};

/// Any weights that are the same in every cell.
template <class T, bool Damped>
struct UniformWeightsRule {
  using Value = T;
  static constexpr int field_count = 0;
  static constexpr int operations = Damped ? 5 : 4;

  Weights<T> uniform;
  T keep;

  [[nodiscard]] HALOGRID_HOST_DEVICE T from_south(T south) const {
    return std::fma(uniform.south, south, uniform.source);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T add_row(T sum, T west, T center, T east) const {
    if constexpr (Damped) sum = std::fma(keep, center, sum);
    return std::fma(uniform.east, east, std::fma(uniform.west, west, sum));
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T add_north(T sum, T north) const {
    return std::fma(uniform.north, north, sum);
  }

  HALOGRID_HOST_DEVICE T operator()(const Neighbourhood<T>& x,
                                    const std::array<T, 0>& /*fields*/) const {
    return add_north(add_row(from_south(x.south), x.west, x.center, x.east), x.north);
  }
};

/// The source, or all five weights, come from fields. It is bound by memory, so it has no undamped
/// form.
template <class T, int FieldCount>
struct FieldWeightsRule {
  using Value = T;
  static constexpr int field_count = FieldCount;
  static constexpr int operations = 5;

  Weights<T> uniform;
  T keep;

  HALOGRID_HOST_DEVICE T operator()(const Neighbourhood<T>& x,
                                    const std::array<T, FieldCount>& fields) const {
    const Weights<T> weights = weights_of_cell(uniform, fields);
    return add_neighbours(std::fma(keep, x.center, weights.source), weights, x);
  }
};

template <class T>
using JacobiRule = std::variant<EqualWeightsRule<T, false>, EqualWeightsRule<T, true>,
                                UniformWeightsRule<T, false>, UniformWeightsRule<T, true>,
                                FieldWeightsRule<T, 1>, FieldWeightsRule<T, 5>>;

}  // namespace halogrid
