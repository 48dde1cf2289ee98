#pragma once

#include <optional>
#include <vector>

#include "grid/halo_field.hpp"
#include "multigrid/stencil.hpp"

namespace halogrid {

/// Two sweeps in one pass reach two cells, and a symmetric stencil reads its neighbour's plane.
inline Subgrid level_grid(const GridShape& shape, RowPartition partition, int rank) {
  return {.shape = shape, .partition = std::move(partition), .rank = rank, .depth = 3, .ring = 3};
}

struct StencilForm {
  bool corners = false;
  bool symmetric = false;

  [[nodiscard]] constexpr int plane_count() const {
    return 1 + (corners ? 8 : 4) / (symmetric ? 2 : 1);
  }
};

/// An operator on a grid, with the vectors of a cycle. Constructing it is collective.
template <class T>
struct Level {
  /// With coefficients of its own, all 0.
  Level(const Executor& executor, const Subgrid& on, StencilForm form)
      : Level(executor, on, form, Arena(executor.device, bytes(on, form)), std::nullopt) {}

  /// With coefficients that are to be rounded from `source`, and that only the set-up needs.
  Level(const Executor& executor, const Subgrid& on, const Stencil<double>& source)
      : Level(executor, on, {.symmetric = source.symmetric},
              Arena(executor.device, 3 * Field<T>::bytes(on)), source) {}

  /// On coefficients that exist already.
  Level(const Executor& executor, const Subgrid& on, const Stencil<T>& given,
        std::vector<Field<T>> planes, Field<T> given_rhs)
      : grid(on),
        stencil(given),
        coefficients(std::move(planes)),
        rhs(executor, on, std::move(given_rhs)),
        draft(executor, on),
        result(executor, on) {}

  static Index bytes(const Subgrid& grid, StencilForm form) {
    return (3 + form.plane_count()) * Field<T>::bytes(grid);
  }

  [[nodiscard]] StencilForm form() const { return {stencil.has_corners(), stencil.symmetric}; }

  Subgrid grid;
  Stencil<T> stencil;
  /// The planes that the stencil stores, in the order of `point_at`.
  std::vector<Field<T>> coefficients;
  /// If there is one, a cycle smooths with it and frees `coefficients`.
  std::optional<Stencil<double>> unrounded;
  HaloField<T> rhs;
  HaloField<T> draft;
  HaloField<T> result;

 private:
  Level(const Executor& executor, const Subgrid& on, StencilForm form, const Arena& arena,
        const std::optional<Stencil<double>>& source)
      : grid(on),
        stencil{.pitch = Field<T>::pitch_for(on), .symmetric = form.symmetric},
        unrounded(source),
        rhs(executor, on, Field<T>(arena, on)),
        draft(executor, on, Field<T>(arena, on)),
        result(executor, on, Field<T>(arena, on)) {
    const Arena planes =
        source ? Arena(executor.device, form.plane_count() * Field<T>::bytes(on)) : arena;
    unrolled_square<-1, 1>([&](int dy, int dx) {
      if ((form.corners || dy == 0 || dx == 0) && stencil.stores(dy, dx))
        stencil.planes[point_at(dy, dx)] = coefficients.emplace_back(planes, on).origin();
    });
    if (form.symmetric) stencil.mirror();
  }
};

}  // namespace halogrid
