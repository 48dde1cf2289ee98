#pragma once

#include <array>
#include <cmath>

#include "device/unrolled.hpp"
#include "runtime/index.hpp"

// Every operator is kept in flux form,
//     (A x)[cell] = leak x[cell] + the sum over neighbours of coupling (x[cell] - x[neighbour]),
// where rounding a coefficient cannot make or lose flow, however high the contrast. Nothing couples
// to the ring around the grid. A cell with no coupling and no leak is dead: its value stays 0.

namespace halogrid {

/// Counts the 3 x 3 cells around a cell row by row.
constexpr std::size_t point_at(int dy, int dx) { return static_cast<unsigned>(3 * dy + dx + 4); }

/// Calls `visit(dy, dx)` for a cell's eight neighbours, or for the four that are no corners.
template <bool Corners, class Visit>
HALOGRID_HOST_DEVICE void for_each_neighbour(const Visit& visit) {
  unrolled_square<-1, 1>([&](int dy, int dx) {
    if ((dy != 0 || dx != 0) && (Corners || dy == 0 || dx == 0)) visit(dy, dx);
  });
}

/// One cell's coefficients.
template <class T, bool Corners>
struct Equation {
  /// By `point_at`, with the leak in the middle.
  std::array<T, Corners ? 9 : 5> terms;

  static constexpr std::size_t slot(int dy, int dx) {
    return Corners ? point_at(dy, dx) : static_cast<std::size_t>(2 * dy + dx + 2);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T leak() const { return terms[slot(0, 0)]; }
  [[nodiscard]] HALOGRID_HOST_DEVICE T coupling(int dy, int dx) const {
    return Corners || dy == 0 || dx == 0 ? terms[slot(dy, dx)] : T{0};
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T diagonal() const {
    T sum = leak();
    for_each_neighbour<Corners>([&](int dy, int dx) { sum += coupling(dy, dx); });
    return sum;
  }

  /// The flow to the neighbours, where `x(dy, dx)` gives the values.
  template <class Values>
  [[nodiscard]] HALOGRID_HOST_DEVICE T outflow(const Values& x) const {
    const auto own = static_cast<T>(x(0, 0));
    T sum = 0;
    for_each_neighbour<Corners>(
        [&](int dy, int dx) { sum += coupling(dy, dx) * (own - static_cast<T>(x(dy, dx))); });
    return sum;
  }

  template <class Values>
  [[nodiscard]] HALOGRID_HOST_DEVICE T times(const Values& x) const {
    return outflow(x) + leak() * static_cast<T>(x(0, 0));
  }
};

/// An operator's coefficients on a rank's device. In a symmetric one, the planes of the last four
/// points are those of the first four, as seen from the neighbour.
template <class T>
struct Stencil {
  /// By `point_at`, with the leak in the middle. A five-point operator has no corners.
  std::array<T*, 9> planes{};
  Index pitch = 0;
  bool symmetric = false;

  [[nodiscard]] constexpr bool has_corners() const { return planes[0] != nullptr; }

  /// Whether a point has a plane of its own, if the operator has that point at all.
  [[nodiscard]] constexpr bool stores(int dy, int dx) const {
    return !symmetric || point_at(dy, dx) <= point_at(0, 0);
  }

  /// Lets the second half of the points share the planes of the first.
  void mirror() {
    symmetric = true;
    for_each_neighbour<true>([&](int dy, int dx) {
      T* const opposite = planes[point_at(-dy, -dx)];
      if (!stores(dy, dx) && opposite != nullptr)
        planes[point_at(dy, dx)] = opposite + dy * pitch + dx;
    });
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T& term(Index row, Index column, int dy, int dx) const {
    return planes[point_at(dy, dx)][row * pitch + column];
  }

  /// The coupling of that neighbour to this cell.
  [[nodiscard]] HALOGRID_HOST_DEVICE T reverse(Index row, Index column, int dy, int dx) const {
    return term(row + dy, column + dx, -dy, -dx);
  }

  template <bool Corners, class Value = T>
  [[nodiscard]] HALOGRID_HOST_DEVICE auto equation(Index row, Index column) const {
    Equation<Value, Corners> result;
    const auto read = [&](int dy, int dx) {
      result.terms[result.slot(dy, dx)] = static_cast<Value>(term(row, column, dy, dx));
    };
    read(0, 0);
    for_each_neighbour<Corners>(read);
    return result;
  }
};

/// 0 unless the divisor is positive.
template <class T>
HALOGRID_HOST_DEVICE T fraction(T part, T whole) {
  return whole > 0 ? part / whole : T{0};
}

}  // namespace halogrid
