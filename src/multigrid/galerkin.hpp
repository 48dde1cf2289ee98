#pragma once

#include "multigrid/stencil.hpp"
#include "multigrid/transfer.hpp"

namespace halogrid {

/// Gives each coarse cell its row of R A P.
template <class T, bool Corners>
struct FindCoarseOperator {
  Stencil<T> fine;
  /// The interpolation. The restriction differs from it only in its weights.
  Transfer<T> transfer;
  Plane<T> restriction_weights;
  /// See `FindWeights`.
  Plane<T> deficits;
  Stencil<T> coarse;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const Coarsening& coarsening = transfer.coarsening;
    const Transfer<T> restriction{coarsening, restriction_weights, transfer.plane_stride};
    const Index i = coarsening.fine_row(row);
    const Index j = coarsening.x.fine_of(column);

    Window restricted{};
    T leak = 0;
    unrolled_square<-1, 1>([&](int y, int x) {
      if (!restriction.reaches(y, x)) return;
      const T weight = restriction.weight(row, column, y, x);
      const auto equation = fine.template equation<Corners>(i + y, j + x);
      leak += weight * equation.leak();
      restricted[slot(y, x)] += weight * equation.diagonal();
      for_each_neighbour<Corners>([&](int dy, int dx) {
        restricted[slot(y + dy, x + dx)] -= weight * equation.coupling(dy, dx);
      });
    });
    // The leak is R A P 1, and P 1 is 1 less the deficits. Those are 0 on the kept cells.
    unrolled_square<-2, 2>([&](int y, int x) {
      if (y != 0 || x != 0) leak -= restricted[slot(y, x)] * deficits(i + y, j + x);
    });

    Equation<T, true> result{};
    for_each_neighbour<true>([&](int dy, int dx) {
      result.terms[point_at(dy, dx)] = -entry(restricted, row, column, dy, dx);
    });
    fold_single_lines(result);
    result.terms[point_at(0, 0)] = leak;
    unrolled_square<-1, 1>([&](int dy, int dx) {
      if (coarse.stores(dy, dx)) coarse.term(row, column, dy, dx) = result.terms[point_at(dy, dx)];
    });
  }

 private:
  /// A row of R A, over the 5 x 5 fine cells around a coarse one.
  using Window = std::array<T, 25>;

  static constexpr std::size_t slot(int y, int x) { return static_cast<unsigned>(5 * y + x + 12); }

  /// Whether the fine line at `offset` can depend on the coarse line at `step`.
  static constexpr bool depends(int offset, int step) {
    return step == 0 ? offset * offset <= 1 : offset * step > 0;
  }

  /// That fine line's offset from that coarse line.
  static constexpr int seen_from(int offset, int step, bool gap) {
    if (step == 0) return offset;
    return offset == step && gap ? -step : 0;
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE T entry(const Window& restricted, Index row, Index column,
                                             int dy, int dx) const {
    const Coarsening& coarsening = transfer.coarsening;
    const bool gap_y = dy > 0 ? coarsening.gap_north(row) : coarsening.gap_south(row);
    const bool gap_x = dx > 0 ? coarsening.x.gap_after(column) : coarsening.x.gap_before(column);
    T sum = 0;
    unrolled_square<-2, 2>([&](int y, int x) {
      if (!depends(y, dy) || !depends(x, dx)) return;
      sum +=
          restricted[slot(y, x)] *
          transfer.weight(row + dy, column + dx, seen_from(y, dy, gap_y), seen_from(x, dx, gap_x));
    });
    return sum;
  }

  /// On a periodic axis of one line, a cell's neighbours along it are the cell itself.
  HALOGRID_HOST_DEVICE void fold_single_lines(Equation<T, true>& equation) const {
    const auto move = [&](std::size_t from, std::size_t to) {
      equation.terms[to] += equation.terms[from];
      equation.terms[from] = 0;
    };
    if (transfer.coarsening.x.coarse_size() == 1) {
      for_each_neighbour<true>([&](int dy, int dx) {
        if (dx != 0) move(point_at(dy, dx), point_at(dy, 0));
      });
    }
    if (transfer.coarsening.y.coarse_size() == 1) {
      for_each_neighbour<true>([&](int dy, int dx) {
        if (dy != 0) move(point_at(dy, dx), point_at(0, dx));
      });
    }
  }
};

}  // namespace halogrid
