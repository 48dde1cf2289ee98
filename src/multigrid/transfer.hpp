#pragma once

#include "device/unrolled.hpp"
#include "grid/field.hpp"
#include "multigrid/axis.hpp"
#include "task/task.hpp"

namespace halogrid {

/// The weights of a transfer between two grids, in planes on the coarse one. A coarse cell holds
/// those of the three fine cells to its east, north and north-east, if there are gaps there.
template <class T>
struct Transfer {
  Coarsening coarsening;
  Plane<T> first_plane;
  Index plane_stride = 0;

  [[nodiscard]] static constexpr int plane_count(const Coarsening& coarsening) {
    return coarsening.x.halved && coarsening.y.halved ? 8 : 2;
  }

  /// Between the fine cell at the offset (dy, dx) from a coarse cell, and the coarse cell at the
  /// offset (up, right) from that coarse cell. All four are 0 or 1.
  [[nodiscard]] HALOGRID_HOST_DEVICE T& stored(Index row, Index column, int dy, int dx, int up,
                                               int right) const {
    int plane = 4 + 2 * up + right;
    if (dy == 0) plane = right;
    if (dx == 0) plane = (coarsening.x.halved ? 2 : 0) + up;
    return (&first_plane(row, column))[plane * plane_stride];
  }

  /// Between a coarse cell and any of the 3 x 3 fine cells around it.
  [[nodiscard]] HALOGRID_HOST_DEVICE T weight(Index row, Index column, int dy, int dx) const {
    if (dy == 0 && dx == 0) return 1;
    if (!reaches(dy, dx)) return 0;
    const int up = dy < 0 ? 1 : 0;
    const int right = dx < 0 ? 1 : 0;
    return stored(row - up, column - right, dy * dy, dx * dx, up, right);
  }

  [[nodiscard]] HALOGRID_HOST_DEVICE bool reaches(int dy, int dx) const {
    return (dy == 0 || coarsening.y.halved) && (dx == 0 || coarsening.x.halved);
  }
};

/// All but a rim of the coarse cells fall under one of three cases.
template <CellTask Task>
  requires requires(Task task) { task.transfer.coarsening; }
void for_each_case(const Task& task, const Block& cells, const auto& run) {
  const Coarsening& coarsening = task.transfer.coarsening;
  const Block regular{
      cells.rows.within(coarsening.y.regular_lines().shifted(-coarsening.first_coarse_row)),
      cells.columns.within(coarsening.x.regular_lines())};
  for (const Block& part : rim_between(cells, regular)) run(task, part);

  const auto run_regular = [&](bool rows_halved, bool columns_halved) {
    Task known = task;
    Coarsening& constants = known.transfer.coarsening;
    constants.y.halved = rows_halved;
    constants.x.halved = columns_halved;
    constants.y.regular = constants.x.regular = true;
    run(known, regular);
  };
  if (coarsening.y.halved && coarsening.x.halved) {
    run_regular(true, true);
  } else if (coarsening.y.halved) {
    run_regular(true, false);
  } else {
    run_regular(false, true);
  }
}

/// Gives each coarse cell the weighted sum of the fine cells around it.
template <class T>
struct Restrict {
  Transfer<T> transfer;
  Plane<T> fine;
  Plane<T> coarse;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const T* center =
        &fine(transfer.coarsening.fine_row(row), transfer.coarsening.x.fine_of(column));
    T sum = 0;
    unrolled_square<-1, 1>([&](int dy, int dx) {
      const T value = transfer.reaches(dy, dx) ? center[dy * fine.pitch + dx] : T{0};
      sum += transfer.weight(row, column, dy, dx) * value;
    });
    coarse(row, column) = sum;
  }
};

/// Adds the coarse correction to the up to four fine cells that each coarse cell stands for.
template <class T>
struct Interpolate {
  Transfer<T> transfer;
  Plane<T> fine;
  Plane<T> coarse;

  HALOGRID_HOST_DEVICE void operator()(Index row, Index column) const {
    const Coarsening& coarsening = transfer.coarsening;
    T* corner = &fine(coarsening.fine_row(row), coarsening.x.fine_of(column));
    const bool gap_north = coarsening.gap_north(row);
    const bool gap_east = coarsening.x.gap_after(column);
    const auto exists = [&](int dy, int dx) {
      return (dy == 0 || gap_north) && (dx == 0 || gap_east);
    };
    const auto slot = [](int dy, int dx) { return static_cast<unsigned>(2 * dy + dx); };

    // All loads come before the first store, so that a GPU can wait for them together.
    std::array<T, 4> corrected{};
    unrolled_square<0, 1>([&](int dy, int dx) {
      T sum = exists(dy, dx) ? corner[dy * fine.pitch + dx] : T{0};
      unrolled_square<0, 1>([&](int up, int right) {
        if (up > dy || right > dx) return;
        sum += transfer.weight(row + up, column + right, dy - 2 * up, dx - 2 * right) *
               coarse(row + up, column + right);
      });
      corrected[slot(dy, dx)] = sum;
    });
    unrolled_square<0, 1>([&](int dy, int dx) {
      if (exists(dy, dx)) corner[dy * fine.pitch + dx] = corrected[slot(dy, dx)];
    });
  }
};

}  // namespace halogrid
