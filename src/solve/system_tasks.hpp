#pragma once

#include <cstdint>
#include <variant>

#include "solve/fine_system.hpp"
#include "solve/regions.hpp"
#include "task/task.hpp"

namespace halogrid {

/// Differences below this share of a coefficient come from rounding.
inline constexpr double coefficient_rounding = 8 * std::numeric_limits<double>::epsilon();

/// Turns five diagonals into flux form in place, with every center positive. A cell that couples
/// to no other gets its value at once. It is then dead, and marked by a residual of 1.
struct ToFluxForm : OnFineCells {
  struct Tally {
    double rhs_squares = 0;
    double fixed_cells = 0;

    HALOGRID_HOST_DEVICE void merge(const Tally& other) {
      rhs_squares += other.rhs_squares;
      fixed_cells += other.fixed_cells;
    }
  };

  double row_scale;
  /// Added to the start values.
  double start_level;

  HALOGRID_HOST_DEVICE Tally operator()(Index row, Index column) const {
    const auto given = system.stencil.equation<false>(row, column);
    const double center = given.leak();
    const double scale = center < 0 ? -row_scale : row_scale;
    const double rhs = scale * system.rhs(row, column);
    const double start = system.x(row, column) + start_level;

    Total row_sum{scale * center};
    double couplings = 0;
    for_each_neighbour<false>([&](int dy, int dx) {
      const double term =
          system.has_neighbour(row, column, dy, dx) ? scale * given.coupling(dy, dx) : 0;
      const double coupling = system.is_own_neighbour(dy) ? 0 : 0 - term;
      row_sum.add(term);
      couplings += std::abs(coupling);
      system.stencil.term(row, column, dy, dx) = coupling;
    });
    double leak = system.is_material ? 0 : row_sum.value();
    double whole_rhs = rhs;
    system.for_each_fixed_face(row, column, [&](double conductance, double value) {
      leak += conductance;
      whole_rhs += conductance * value;
    });

    const bool fixed = couplings + (system.is_material ? leak : 0) == 0;
    const double fixed_leak = fixed ? leak : 0;
    const double unsolved = fixed ? 0 : start;
    system.stencil.term(row, column, 0, 0) = fixed ? 0 : leak;
    system.rhs(row, column) = fixed_leak != 0 ? 0 : rhs;
    system.x(row, column) = fixed_leak != 0 ? rhs / leak : unsolved;
    if (fixed) system.residual(row, column) = 1;
    whole_rhs *= system.unit;
    return {whole_rhs * whole_rhs, fixed ? 1.0 : 0.0};
  }
};

/// Moves couplings to fixed cells into the leak and the rhs, which keeps a system symmetric.
struct EliminateFixedCells : OnFineCells {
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
  /// Flags above the byte of `cell_flags`.
  static constexpr std::uint64_t asymmetric = 1U << 8U;
  static constexpr std::uint64_t closed_face = 1U << 9U;
  /// Its leak is negative: beyond the rounding of f64, and beyond that of f32.
  static constexpr std::uint64_t gains_a_little = 1U << 10U;
  static constexpr std::uint64_t gains_much = 1U << 11U;

  Magnitudes along_x;
  Magnitudes along_y;
  double greatest_leak = 0;
  /// Those that any cell has.
  std::uint64_t flags = 0;

  HALOGRID_HOST_DEVICE void merge(const Character& other) {
    along_x.merge(other.along_x);
    along_y.merge(other.along_y);
    greatest_leak = std::max(greatest_leak, other.greatest_leak);
    flags |= other.flags;
  }

  [[nodiscard]] bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
};

struct Characterise : OnFineCells {
  HALOGRID_HOST_DEVICE Character operator()(Index row, Index column) const {
    const auto equation = system.stencil.equation<false>(row, column);
    Character cell{.along_x = {}, .along_y = {}, .greatest_leak = std::abs(equation.leak())};
    const auto mark = [&](std::uint64_t flag, bool applies) { cell.flags |= applies ? flag : 0; };
    double size = std::abs(equation.leak());
    double column_sum = equation.leak();
    for_each_neighbour<false>([&](int dy, int dx) {
      const double coupling = equation.coupling(dy, dx);
      const double reverse = system.stencil.reverse(row, column, dy, dx);
      const double magnitude = std::abs(coupling);
      const double both_ways = magnitude + std::abs(reverse);
      size += both_ways;
      column_sum += coupling - reverse;
      (dy == 0 ? cell.along_x : cell.along_y)
          .merge({coupling != 0 ? magnitude : Magnitudes{}.least, magnitude});
      mark(Character::asymmetric, std::abs(coupling - reverse) > coefficient_rounding * magnitude);
      if (system.has_neighbour(row, column, dy, dx) && !system.is_own_neighbour(dy))
        mark(Character::closed_face, both_ways == 0);
      if (dy + dx < 0)
        mark(dy < 0 ? cell_flags::open_south : cell_flags::open_west, both_ways != 0);
    });
    const double rounding = coefficient_rounding * size / 2;
    mark(cell_flags::live, size > 0);
    mark(cell_flags::row_leaks, std::abs(equation.leak()) > rounding);
    mark(cell_flags::column_leaks, std::abs(column_sum) > rounding);
    const double fixed_faces = system.is_material ? equation.leak() : 0;
    mark(cell_flags::driven, std::abs(system.rhs(row, column)) + fixed_faces != 0);
    mark(Character::gains_a_little, equation.leak() < -rounding);
    mark(Character::gains_much, equation.leak() < -1e-6 * size);
    return cell;
  }
};

struct FlagCells : OnFineCells {
  Plane<std::uint8_t> flags;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    flags(row, column) = static_cast<std::uint8_t>(Characterise{{system}}(row, column).flags);
  }
};

/// Computes rhs - A x from x alone, face by face.
struct FindTrueResidual : OnFineCells {
  struct Tally {
    ResidualTally residual;
    /// Of diagonal times x, which sets the level of rounding.
    double term_squares = 0;
    double largest_jump = 0;

    HALOGRID_HOST_DEVICE void merge(const Tally& other) {
      residual.merge(other.residual);
      term_squares += other.term_squares;
      largest_jump = std::max(largest_jump, other.largest_jump);
    }
  };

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
    double jump = 0;
    for_each_neighbour<false>([&](int dy, int dx) {
      const double difference = std::abs(own - x(dy, dx));
      jump = std::max(jump, equation.coupling(dy, dx) != 0 ? difference : 0);
    });
    return {ResidualTally::of(residual, own, equation.diagonal() != 0), term * term, jump};
  }
};

/// The flow in through each side's fixed or periodic faces.
struct SideFlows {
  std::array<Total, 4> inward{};

  HALOGRID_HOST_DEVICE void merge(const SideFlows& other) {
    for (std::size_t side = 0; side < inward.size(); ++side) inward[side].merge(other.inward[side]);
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
    const GridShape& shape = system.shape;
    const auto flow = [&](const FixedFaces& side, Index row, Index column, int dy,
                          int dx) -> Total {
      if (!system.rows.contains(system.rows.begin + row) || column >= shape.nx) return {};
      const auto own = static_cast<double>(values(row, column));
      if (side.conductances != nullptr)
        return {side.conductances[face] * ((is_change ? 0 : side.values[face]) - own)};
      return {system.stencil.term(row, column, dy, dx) *
              (static_cast<double>(values(row + dy, column + dx)) - own)};
    };
    const Index south = -system.rows.begin;
    return {{flow(system.sides[0], face, 0, 0, -1), flow(system.sides[1], face, shape.nx - 1, 0, 1),
             flow(system.sides[2], south, face, -1, 0),
             flow(system.sides[3], south + shape.ny - 1, face, 1, 0)}};
  }
};

using SystemTasks = std::variant<ToFluxForm, EliminateFixedCells, Characterise, FlagCells,
                                 FindTrueResidual, SumSideFlows<float>, SumSideFlows<double>>;

}  // namespace halogrid
