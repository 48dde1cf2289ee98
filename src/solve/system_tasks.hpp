#pragma once

#include <cstdint>
#include <variant>

#include "solve/fine_system.hpp"
#include "solve/regions.hpp"
#include "task/task.hpp"

namespace halogrid {

/// Differences below this share of a coefficient come from rounding.
inline constexpr double coefficient_rounding = 8 * std::numeric_limits<double>::epsilon();

/// A sum that keeps what rounding takes from it, by Knuth's two-sum.
struct CompensatedSum {
  double rounded = 0;
  double remainder = 0;

  HALOGRID_HOST_DEVICE void add(double term) {
    const double sum = rounded + term;
    const double added = sum - rounded;
    remainder += (rounded - (sum - added)) + (term - added);
    rounded = sum;
  }
};

/// Turns five diagonals into flux form in place, with every center positive. A cell that couples
/// to no other gets its value at once. It is then dead, and marked by a residual of 1.
struct ToFluxForm {
  struct Tally {
    double rhs_squares = 0;
    double fixed_cells = 0;

    HALOGRID_HOST_DEVICE void merge(const Tally& other) {
      rhs_squares += other.rhs_squares;
      fixed_cells += other.fixed_cells;
    }
  };

  FineSystem system;
  double row_scale;
  /// Added to the start values.
  double reference;

  HALOGRID_HOST_DEVICE Tally operator()(Index row, Index column) const {
    const auto given = system.stencil.equation<false>(row, column);
    const double center = given.leak();
    const double scale = center < 0 ? -row_scale : row_scale;
    const double rhs = scale * system.rhs(row, column);
    const double start = system.x(row, column) + reference;

    CompensatedSum row_sum{scale * center};
    bool coupled = false;
    for_each_neighbour<false>([&](int dy, int dx) {
      const double term =
          system.has_neighbour(row, column, dy, dx) ? scale * given.coupling(dy, dx) : 0;
      const double coupling = system.is_own_neighbour(dy) ? 0 : 0 - term;
      row_sum.add(term);
      coupled = coupled || coupling != 0;
      system.stencil.term(row, column, dy, dx) = coupling;
    });
    double leak = system.is_material ? 0 : row_sum.rounded + row_sum.remainder;
    double whole_rhs = rhs;
    system.for_each_fixed_face(row, column, [&](double conductance, double value) {
      leak += conductance;
      whole_rhs += conductance * value;
    });

    const bool fixed = !coupled && (!system.is_material || leak == 0);
    const bool solved = fixed && leak != 0;
    system.stencil.term(row, column, 0, 0) = fixed ? 0 : leak;
    system.rhs(row, column) = solved ? 0 : rhs;
    system.x(row, column) = fixed ? 0 : start;
    if (solved) system.x(row, column) = rhs / leak;
    if (fixed) system.residual(row, column) = 1;
    whole_rhs *= system.unit;
    return {whole_rhs * whole_rhs, fixed ? 1.0 : 0.0};
  }
};

/// Moves couplings to fixed cells into the leak and the rhs, which keeps a system symmetric.
struct EliminateFixedCells {
  FineSystem system;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    for_each_neighbour<false>([&](int dy, int dx) {
      if (system.residual(row + dy, column + dx) == 0) return;
      double& coupling = system.stencil.term(row, column, dy, dx);
      system.stencil.term(row, column, 0, 0) += coupling;
      system.rhs(row, column) += coupling * system.x(row + dy, column + dx);
      coupling = 0;
    });
  }
};

/// The least and greatest of some magnitudes that are not 0.
struct Magnitudes {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;

  HALOGRID_HOST_DEVICE void merge(const Magnitudes& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

/// What decides how a system is solved.
struct Character {
  Magnitudes along_x;
  Magnitudes along_y;
  double greatest_leak = 0;
  bool asymmetric = false;
  bool has_closed_faces = false;
  /// The `cell_flags` that any cell has.
  std::uint8_t flags = 0;

  HALOGRID_HOST_DEVICE void merge(const Character& other) {
    along_x.merge(other.along_x);
    along_y.merge(other.along_y);
    greatest_leak = std::max(greatest_leak, other.greatest_leak);
    asymmetric = asymmetric || other.asymmetric;
    has_closed_faces = has_closed_faces || other.has_closed_faces;
    flags |= other.flags;
  }
};

struct Characterise {
  FineSystem system;

  HALOGRID_HOST_DEVICE Character operator()(Index row, Index column) const {
    const auto equation = system.stencil.equation<false>(row, column);
    Character cell{.along_x = {}, .along_y = {}, .greatest_leak = std::abs(equation.leak())};
    double size = std::abs(equation.leak());
    double column_sum = equation.leak();
    for_each_neighbour<false>([&](int dy, int dx) {
      const double coupling = equation.coupling(dy, dx);
      const double reverse = system.stencil.reverse(row, column, dy, dx);
      const double magnitude = std::abs(coupling);
      const bool open = coupling != 0 || reverse != 0;
      size += magnitude + std::abs(reverse);
      column_sum += coupling - reverse;
      if (coupling != 0) (dy == 0 ? cell.along_x : cell.along_y).merge({magnitude, magnitude});
      if (std::abs(coupling - reverse) > coefficient_rounding * magnitude) cell.asymmetric = true;
      if (!open && system.has_neighbour(row, column, dy, dx) && !system.is_own_neighbour(dy))
        cell.has_closed_faces = true;
      if (open && dy + dx < 0)
        cell.flags |= dy < 0 ? cell_flags::open_south : cell_flags::open_west;
    });
    const double rounding = coefficient_rounding * size / 2;
    if (size > 0) cell.flags |= cell_flags::live;
    if (std::abs(equation.leak()) > rounding) cell.flags |= cell_flags::row_leaks;
    if (std::abs(column_sum) > rounding) cell.flags |= cell_flags::column_leaks;
    return cell;
  }
};

struct FlagCells {
  Characterise characterise;
  Plane<std::uint8_t> flags;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    flags(row, column) = characterise(row, column).flags;
  }
};

/// Computes rhs - A x from x alone, face by face.
struct FindTrueResidual {
  struct Tally {
    ResidualTally residual;
    /// Of diagonal times x, which sets the level of rounding.
    double term_squares = 0;

    HALOGRID_HOST_DEVICE void merge(const Tally& other) {
      residual.merge(other.residual);
      term_squares += other.term_squares;
    }
  };

  FineSystem system;

  HALOGRID_HOST_DEVICE Tally operator()(Index row, Index column) const {
    const auto equation = system.stencil.equation<false>(row, column);
    const Around<double> x{&system.x(row, column), system.x.pitch};
    const double own = x(0, 0);
    double leaked = system.is_material ? 0 : equation.leak() * own;
    system.for_each_fixed_face(row, column, [&](double conductance, double value) {
      leaked += conductance * (own - value);
    });
    const double residual = system.unit * (system.rhs(row, column) - leaked - equation.outflow(x));
    system.residual(row, column) = residual;
    const double term = system.unit * equation.diagonal() * own;
    return {ResidualTally::of(residual, own, equation.diagonal() != 0), term * term};
  }
};

/// The flow in through each side's fixed faces.
struct SideFlows {
  std::array<double, 4> inward{};

  HALOGRID_HOST_DEVICE void merge(const SideFlows& other) {
    for (std::size_t side = 0; side < inward.size(); ++side) inward[side] += other.inward[side];
  }
};

/// Runs over the positions along the longer sides.
template <class T>
struct SumSideFlows {
  FineSystem system;
  Plane<T> values;
  /// Whether the values are a change of x, which leaves the fixed ones as they are.
  bool is_change;

  HALOGRID_HOST_DEVICE SideFlows operator()(Index /*row*/, Index face) const {
    const auto flow = [&](const FixedFaces& side, Index row, Index column) {
      if (side.conductances == nullptr || row >= system.rows.size() || column >= system.shape.nx)
        return 0.0;
      const double beyond = is_change ? 0 : side.values[face];
      return side.conductances[face] * (beyond - static_cast<double>(values(row, column)));
    };
    return {{flow(system.sides[0], face, 0), flow(system.sides[1], face, system.shape.nx - 1),
             flow(system.sides[2], 0, face), flow(system.sides[3], system.rows.size() - 1, face)}};
  }
};

using SystemTasks = std::variant<ToFluxForm, EliminateFixedCells, Characterise, FlagCells,
                                 FindTrueResidual, SumSideFlows<float>, SumSideFlows<double>>;

}  // namespace halogrid
