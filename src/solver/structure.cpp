#include "solver/structure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "problem/sides.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

/// Leaves room for the sum of a row's terms.
template <class T>
constexpr double largest_value = std::is_same_v<T, float> ? 0x1p124 : 0x1p1020;

/// The size of the terms that a residual is made of.
double typical_residual(const Survey& survey) {
  const double rhs = survey.all[Term::rhs].largest_magnitude();
  return rhs > 0 ? rhs
                 : survey.all[Term::center].largest_magnitude() *
                       survey.all[Term::start].largest_magnitude();
}

template <class T>
void check_range(const System& system, const Survey& survey) {
  constexpr bool single = std::is_same_v<T, float>;
  const auto refuse = [&](const std::string& what, double size) {
    throw InputError("{}: {} is {:.1e}, out of the range of {}", system.name(), what, size,
                     single ? "f32; use --precision f64" : "f64; rescale the system");
  };
  for (const Term term : weight_terms) {
    const double weight = survey.all[term].largest_magnitude() / survey.smallest_center;
    if (weight > largest_value<T>) {
      refuse(fmt::format("the largest '{}' over the smallest 'center'", term_names[term]), weight);
    }
  }
  const double start = survey.all[Term::start].largest_magnitude();
  if (start > largest_value<T>) refuse("the largest 'x0'", start);

  // Below this, underflow in rhs / center could hide a part of the residual that matters.
  constexpr double smallest_source =
      static_cast<double>(std::numeric_limits<T>::denorm_min()) * 0x1p40;
  const double rhs = survey.all[Term::rhs].largest_magnitude();
  const double source = rhs / survey.all[Term::center].largest_magnitude();
  if (rhs > 0 && source < smallest_source)
    refuse("the largest 'rhs' over the largest 'center'", source);
}

template <class T>
Storage find_storage(const GridShape& shape, const Survey& survey) {
  const auto uniform_inside = [&](Term term) { return survey.inside[term].uniform(); };
  if (!survey.all[Term::center].uniform() ||
      !std::ranges::all_of(neighbour_terms, uniform_inside)) {
    return Storage::five_diagonals;
  }
  if (survey.all[Term::rhs].uniform()) return Storage::nothing;

  // A boundary value is a difference in rhs over the coefficient of that side.
  const auto can_hold_values = [&](Term side) {
    return is_periodic(shape, side) ||
           survey.all[Term::rhs].largest_magnitude() / survey.inside[side].largest_magnitude() <
               largest_value<T>;
  };
  // With a single row or column, one cell would lie on two opposite sides.
  return shape.nx > 1 && shape.ny > 1 && uniform_inside(Term::rhs) &&
                 std::ranges::all_of(neighbour_terms, can_hold_values)
             ? Storage::boundary_values
             : Storage::rhs;
}

}  // namespace

int Structure::field_count() const {
  if (storage == Storage::five_diagonals) return max_rule_fields;
  return storage == Storage::rhs ? 1 : 0;
}

bool Structure::equal_weights() const {
  return field_count() == 0 && std::ranges::all_of(neighbour_terms, [&](Term term) {
           return uniform[term] == uniform[Term::west];
         });
}

std::string Structure::description() const {
  if (storage == Storage::five_diagonals) return "five diagonals";
  if (storage == Storage::rhs) return "uniform coefficients with an rhs field";
  return equal_weights() ? "equal coefficients" : "uniform coefficients";
}

Weights<double> Structure::uniform_weights() const {
  if (storage == Storage::five_diagonals) return {};
  const auto of = [&](Term term) { return weight(term, uniform[term], uniform[Term::center]); };
  return {of(Term::rhs), of(Term::west), of(Term::east), of(Term::south), of(Term::north)};
}

template <class T>
Structure find_structure(const System& system, const Survey& survey, double omega) {
  check_range<T>(system, survey);
  Structure structure;
  structure.storage = find_storage<T>(system.shape(), survey);
  for (const Term term : all_terms) structure.uniform[term] = survey.inside[term].value();
  if (structure.storage == Storage::nothing) {
    structure.uniform[Term::rhs] = survey.all[Term::rhs].value();
  }
  structure.omega = omega;
  if (const double size = typical_residual(survey); std::isnormal(size)) {
    structure.residual_scale = scale_for(size);
  }
  structure.zero_start = survey.all[Term::start].largest_magnitude() == 0;
  return structure;
}

template <class T>
JacobiRule<T> make_rule(const Structure& structure) {
  const Weights<double> exact = structure.uniform_weights();
  const Weights<T> weights{static_cast<T>(exact.source), static_cast<T>(exact.west),
                           static_cast<T>(exact.east), static_cast<T>(exact.south),
                           static_cast<T>(exact.north)};
  const auto keep = static_cast<T>(1 - structure.omega);
  const bool damped = structure.omega != 1;
  if (structure.storage == Storage::five_diagonals) return FieldWeightsRule<T, 5>{weights, keep};
  if (structure.storage == Storage::rhs) return FieldWeightsRule<T, 1>{weights, keep};
  if (structure.equal_weights()) {
    if (damped) return EqualWeightsRule<T, true>{weights, keep};
    return EqualWeightsRule<T, false>{weights, keep};
  }
  if (damped) return UniformWeightsRule<T, true>{weights, keep};
  return UniformWeightsRule<T, false>{weights, keep};
}

template Structure find_structure<float>(const System&, const Survey&, double);
template Structure find_structure<double>(const System&, const Survey&, double);
template JacobiRule<float> make_rule(const Structure&);
template JacobiRule<double> make_rule(const Structure&);

}  // namespace halogrid
