#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "multigrid/level.hpp"
#include "problem/input.hpp"
#include "problem/survey.hpp"
#include "solve/fine_system.hpp"

namespace halogrid {

/// Powers of two that bring a system's numbers near 1.
struct Scales {
  Scales() = default;
  /// Throws an InputError if the solution would be out of the range of f64.
  Scales(const System& system, const Survey& survey);

  /// For the coefficients and the rhs.
  double rows = 1;
  /// See `FineSystem::unit`.
  double unit = 1;
};

/// A rank's share of a system on its device, as the input gives it.
struct LoadedSystem {
  /// Collective. A material's side conductances are scaled already; the fields are not. If there
  /// is a `start`, it takes the place of the system's.
  LoadedSystem(const Executor& executor, const Subgrid& grid, const System& system,
               const Survey& survey, const Scales& scales, const InputValues* start);

  /// South, west, center, east and north: the order of `point_at`.
  std::vector<Field<double>> coefficients;
  Field<double> rhs;
  HaloField<double> x;
  /// If wanted: the digits of x that f64 cannot hold.
  std::optional<Field<double>> remainder;
  Field<double> residual;
  Arena fixed_faces;
  FineSystem view;

  /// For each side of a material: whether any of its faces has a fixed value, and its given inflow.
  PerTerm<bool> has_fixed_faces;
  PerTerm<double> given_inflows;
  /// Where a material with no x0 starts from: its fixed value nearest to 0. The iteration then
  /// spends no digits on a large common level.
  double start_level = 0;
};

}  // namespace halogrid
