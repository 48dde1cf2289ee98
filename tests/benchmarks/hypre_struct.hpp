#pragma once

#include <array>
#include <memory>
#include <vector>

#include <HYPRE_struct_ls.h>

#include "grid/partition.hpp"
#include "runtime/communicator.hpp"
#include "runtime/errors.hpp"

namespace halogrid::hypre {

inline void check(HYPRE_Int status) {
  if (status != 0) throw RunError("hypre failed with error {}", status);
}

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

/// Calls `create(arguments..., &handle)`.
template <class Handle>
Owner<Handle> make(HYPRE_Int (*destroy)(Handle), auto create, auto... arguments) {
  Handle handle = nullptr;
  check(create(arguments..., &handle));
  return {handle, destroy};
}

/// A five-point stencil on a grid whose rows are split as halogrid splits them.
class Grid {
 public:
  /// Center, west, east, south and north.
  static constexpr std::array<HYPRE_Int, 5> entries{0, 1, 2, 3, 4};

  Grid(const Communicator& world, const GridShape& shape)
      : cells{RowPartition::even(shape.ny, world.size()).rows(world.rank()), {0, shape.nx}},
        lower{0, static_cast<HYPRE_Int>(cells.rows.begin)},
        upper{static_cast<HYPRE_Int>(shape.nx - 1), static_cast<HYPRE_Int>(cells.rows.end - 1)},
        ranks_(world.handle()),
        grid_(make(HYPRE_StructGridDestroy, HYPRE_StructGridCreate, ranks_, 2)),
        stencil_(make(HYPRE_StructStencilDestroy, HYPRE_StructStencilCreate, 2, 5)) {
    check(HYPRE_StructGridSetExtents(grid_.get(), lower.data(), upper.data()));
    check(HYPRE_StructGridAssemble(grid_.get()));
    std::array<std::array<HYPRE_Int, 2>, 5> offsets{{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
    for (std::size_t i = 0; i < entries.size(); ++i)
      check(HYPRE_StructStencilSetElement(stencil_.get(), entries[i], offsets[i].data()));
  }

  [[nodiscard]] Owner<HYPRE_StructMatrix> matrix() const {
    return make(HYPRE_StructMatrixDestroy, HYPRE_StructMatrixCreate, ranks_, grid_.get(),
                stencil_.get());
  }

  [[nodiscard]] std::vector<double> filled(double value) const {
    return std::vector(static_cast<std::size_t>(cells.cells()), value);
  }

  [[nodiscard]] Owner<HYPRE_StructVector> vector(std::vector<double> values) {
    auto result = make(HYPRE_StructVectorDestroy, HYPRE_StructVectorCreate, ranks_, grid_.get());
    check(HYPRE_StructVectorInitialize(result.get()));
    check(HYPRE_StructVectorSetBoxValues(result.get(), lower.data(), upper.data(), values.data()));
    check(HYPRE_StructVectorAssemble(result.get()));
    return result;
  }

  /// This rank's.
  Block cells;
  std::array<HYPRE_Int, 2> lower;
  std::array<HYPRE_Int, 2> upper;

 private:
  MPI_Comm ranks_;
  Owner<HYPRE_StructGrid> grid_;
  Owner<HYPRE_StructStencil> stencil_;
};

}  // namespace halogrid::hypre
