#pragma once

#include <algorithm>
#include <cstdint>

#include "multigrid/stencil.hpp"
#include "multigrid/transfer.hpp"

namespace halogrid {

/// A non-symmetric operator interpolates by its symmetric part, and restricts by its transpose.
enum class Orientation : std::uint8_t { given, symmetric_part, transposed };

/// Derives a coarse cell's transfer weights from the fine operator, as in Dendy's black box
/// multigrid (J. Comput. Phys. 48, 1982, and Appl. Math. Comput. 13, 1983).
template <class T, bool Corners>
struct FindWeights {
  Stencil<T> fine;
  Orientation orientation;
  Transfer<T> transfer;
  /// Gets what each fine cell's weights lack of 1. Subtracting them from 1 would lose its digits.
  Plane<T> deficits;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const Coarsening& coarsening = transfer.coarsening;
    const Index i = coarsening.fine_row(row);
    const Index j = coarsening.x.fine_of(column);
    const bool gap_north = coarsening.gap_north(row);
    const bool gap_east = coarsening.x.gap_after(column);
    const Edge south = gap_east ? edge<0, 1>(i, j + 1) : Edge{};
    const Edge west = gap_north ? edge<1, 0>(i + 1, j) : Edge{};

    if (gap_north && gap_east) {
      const std::array rows{south, edge<0, 1>(i + 2, j + 1)};
      const std::array columns{west, edge<1, 0>(i + 1, j + 2)};
      set_middle(row, column, i + 1, j + 1, rows, columns);
    }
    if (gap_east) {
      unrolled<0, 1>(
          [&](int right) { transfer.stored(row, column, 0, 1, 0, right) = south.to(right); });
      deficits(i, j + 1) = south.deficit;
    }
    if (gap_north) {
      unrolled<0, 1>([&](int up) { transfer.stored(row, column, 1, 0, up, 0) = west.to(up); });
      deficits(i + 1, j) = west.deficit;
    }
  }

 private:
  /// The weights of a fine cell that lies between two coarse ones.
  struct Edge {
    T before = 0;
    T after = 0;
    T deficit = 0;

    [[nodiscard]] HALOGRID_HOST_DEVICE T to(int end) const { return end == 0 ? before : after; }
  };

  [[nodiscard]] HALOGRID_HOST_DEVICE Equation<T, Corners> oriented(Index i, Index j) const {
    auto equation = fine.template equation<Corners>(i, j);
    if (orientation == Orientation::given) return equation;
    for_each_neighbour<Corners>([&](int dy, int dx) {
      T& coupling = equation.terms[equation.slot(dy, dx)];
      const T reverse = fine.reverse(i, j, dy, dx);
      coupling = orientation == Orientation::transposed ? reverse : (coupling + reverse) / 2;
    });
    return equation;
  }

  /// The coarse cells lie one step (Dy, Dx) to either side. Values are taken not to vary across it.
  template <int Dy, int Dx>
  [[nodiscard]] HALOGRID_HOST_DEVICE Edge edge(Index i, Index j) const {
    const auto equation = oriented(i, j);
    const auto pull = [&](int step) {
      const int dy = step * Dy;
      const int dx = step * Dx;
      if (Corners && fine.template equation<Corners>(i + dy, j + dx).diagonal() == 0) return T{0};
      return std::max(T{0}, equation.coupling(dy, dx) + equation.coupling(dy - Dx, dx - Dy) +
                                equation.coupling(dy + Dx, dx + Dy));
    };
    T before = pull(-1);
    const T after = pull(1);
    // A channel between two obstacles must not be left out, or the coarse grid would see it drain.
    // It takes the place of the first obstacle there.
    if (before + after == 0) before = std::max(T{0}, equation.diagonal() - equation.leak());

    // A leak that the coarse cells share, as along a fixed side, has lowered them already.
    const T shared_leak =
        std::min(fine.term(i - Dy, j - Dx, 0, 0), fine.term(i + Dy, j + Dx, 0, 0));
    const T leak = std::max(T{0}, equation.leak() - std::max(T{0}, shared_leak));
    const T whole = before + after + leak;
    return {fraction(before, whole), fraction(after, whole), whole > 0 ? leak / whole : T{1}};
  }

  /// The cell in the middle of four edges satisfies its own equation.
  HALOGRID_HOST_DEVICE void set_middle(Index row, Index column, Index i, Index j,
                                       const std::array<Edge, 2>& rows,
                                       const std::array<Edge, 2>& columns) const {
    const auto equation = oriented(i, j);
    const T diagonal = orientation == Orientation::transposed
                           ? fine.template equation<Corners>(i, j).diagonal()
                           : equation.diagonal();
    const auto along_row = [&](int up) { return rows[static_cast<std::size_t>(up)]; };
    const auto along_column = [&](int right) { return columns[static_cast<std::size_t>(right)]; };

    T lost = equation.leak();
    unrolled<0, 1>([&](int end) {
      lost += equation.coupling(2 * end - 1, 0) * along_row(end).deficit +
              equation.coupling(0, 2 * end - 1) * along_column(end).deficit;
    });
    deficits(i, j) = diagonal > 0 ? lost / diagonal : T{1};
    unrolled_square<0, 1>([&](int up, int right) {
      const int dy = 2 * up - 1;
      const int dx = 2 * right - 1;
      const T pull = equation.coupling(dy, dx) +
                     equation.coupling(dy, 0) * along_row(up).to(right) +
                     equation.coupling(0, dx) * along_column(right).to(up);
      transfer.stored(row, column, 1, 1, up, right) = fraction(pull, diagonal);
    });
  }
};

/// How strongly the cells are coupled along each axis. Every live cell counts for 1 in all.
struct AxisStrengths {
  double x = 0;
  double y = 0;

  HALOGRID_HOST_DEVICE void merge(const AxisStrengths& other) {
    x += other.x;
    y += other.y;
  }
};

template <class T, bool Corners>
struct WeighAxes {
  Stencil<T> stencil;

  HALOGRID_HOST_DEVICE AxisStrengths operator()(Index row, Index column) const {
    const auto equation = stencil.template equation<Corners>(row, column);
    T x = 0;
    T y = 0;
    for_each_neighbour<Corners>([&](int dy, int dx) {
      if (dx != 0) x += equation.coupling(dy, dx);
      if (dy != 0) y += equation.coupling(dy, dx);
    });
    x = std::max(x, T{0});
    y = std::max(y, T{0});
    const T scale = fraction(T{1}, x + y);
    return {static_cast<double>(x * scale), static_cast<double>(y * scale)};
  }
};

}  // namespace halogrid
