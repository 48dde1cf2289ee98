#pragma once

#include <cstdint>
#include <string>

#include "problem/survey.hpp"
#include "solver/jacobi_rules.hpp"

namespace halogrid {

/// The least that must be stored of a system, from least to most. It picks the kernel.
enum class Storage : std::uint8_t {
  /// Uniform coefficients and rhs.
  nothing,
  /// The same, except that rhs differs next to the sides. Values beyond them stand for that.
  boundary_values,
  rhs,
  five_diagonals,
};

/// A system in the form that Jacobi iterates on. It is the same on every rank.
struct Structure {
  Storage storage = Storage::five_diagonals;
  /// The terms that are not stored.
  PerTerm<double> uniform;
  double omega = 1;
  /// A power of two that brings residuals near 1, so that their squares stay in range.
  double residual_scale = 1;
  bool zero_start = false;

  [[nodiscard]] int field_count() const;
  [[nodiscard]] bool equal_weights() const;
  [[nodiscard]] std::string description() const;

  /// The weight of `value` in a row with this center.
  [[nodiscard]] double weight(Term term, double value, double center) const {
    return (term == Term::rhs ? omega : -omega) * (value / center);
  }
  /// Turns the change that a sweep makes to a cell into its scaled residual.
  [[nodiscard]] double residual_factor(double center) const {
    return center * residual_scale / omega;
  }

  [[nodiscard]] Weights<double> uniform_weights() const;
};

/// The terms behind `Weights`, and behind a rule's fields, in their order.
inline constexpr std::array weight_terms{Term::rhs, Term::west, Term::east, Term::south,
                                         Term::north};

/// Throws an InputError if the system does not fit into the range of `T`.
template <class T>
Structure find_structure(const System& system, const Survey& survey, double omega);

template <class T>
JacobiRule<T> make_rule(const Structure& structure);

}  // namespace halogrid
