// hypre's Struct Jacobi on the 4096 x 4096 `poisson` problem, with constant coefficients and rows
// split as halogrid splits them. Prints GCell/s.

#include <array>
#include <memory>
#include <vector>

#include <HYPRE_struct_ls.h>

#include "grid/partition.hpp"
#include "runtime/communicator.hpp"
#include "runtime/errors.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid {
namespace {

constexpr int side = 4096;
constexpr int sweeps = 100;

void check(HYPRE_Int status) {
  if (status != 0) throw RunError("hypre failed with error {}", status);
}

template <class Object, class Create>
auto make(HYPRE_Int (*destroy)(Object*), Create create) {
  Object* object = nullptr;
  check(create(&object));
  return std::unique_ptr<Object, HYPRE_Int (*)(Object*)>(object, destroy);
}

double gcells_per_second(const Communicator& world) {
  MPI_Comm ranks = world.handle();
  const Range rows = RowPartition::even(side, world.size()).rows(world.rank());
  std::array<HYPRE_Int, 2> lower{0, static_cast<HYPRE_Int>(rows.begin)};
  std::array<HYPRE_Int, 2> upper{side - 1, static_cast<HYPRE_Int>(rows.end - 1)};
  const auto grid = make(HYPRE_StructGridDestroy,
                         [&](auto* out) { return HYPRE_StructGridCreate(ranks, 2, out); });
  check(HYPRE_StructGridSetExtents(grid.get(), lower.data(), upper.data()));
  check(HYPRE_StructGridAssemble(grid.get()));

  std::array<HYPRE_Int, 5> entries{0, 1, 2, 3, 4};
  std::array<std::array<HYPRE_Int, 2>, 5> offsets{{{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  std::array<double, 5> coefficients{4, -1, -1, -1, -1};
  const auto stencil = make(HYPRE_StructStencilDestroy,
                            [](auto* out) { return HYPRE_StructStencilCreate(2, 5, out); });
  for (std::size_t i = 0; i < entries.size(); ++i)
    check(HYPRE_StructStencilSetElement(stencil.get(), entries[i], offsets[i].data()));
  const auto matrix = make(HYPRE_StructMatrixDestroy, [&](auto* out) {
    return HYPRE_StructMatrixCreate(ranks, grid.get(), stencil.get(), out);
  });
  check(HYPRE_StructMatrixSetConstantEntries(matrix.get(), 5, entries.data()));
  check(HYPRE_StructMatrixInitialize(matrix.get()));
  check(HYPRE_StructMatrixSetConstantValues(matrix.get(), 5, entries.data(), coefficients.data()));
  check(HYPRE_StructMatrixAssemble(matrix.get()));

  const auto filled = [&](double value) {
    auto vector = make(HYPRE_StructVectorDestroy,
                       [&](auto* out) { return HYPRE_StructVectorCreate(ranks, grid.get(), out); });
    std::vector values(static_cast<std::size_t>(rows.size() * side), value);
    check(HYPRE_StructVectorInitialize(vector.get()));
    check(HYPRE_StructVectorSetBoxValues(vector.get(), lower.data(), upper.data(), values.data()));
    check(HYPRE_StructVectorAssemble(vector.get()));
    return vector;
  };
  const auto rhs = filled(1);
  const auto x = filled(0);

  const auto solver = make(HYPRE_StructJacobiDestroy,
                           [&](auto* out) { return HYPRE_StructJacobiCreate(ranks, out); });
  check(HYPRE_StructJacobiSetMaxIter(solver.get(), sweeps));
  check(HYPRE_StructJacobiSetTol(solver.get(), 0));
  check(HYPRE_StructJacobiSetup(solver.get(), matrix.get(), rhs.get(), x.get()));
  world.barrier();
  const Stopwatch stopwatch;
  check(HYPRE_StructJacobiSolve(solver.get(), matrix.get(), rhs.get(), x.get()));
  return 1e-9 * side * side * sweeps / world.max(stopwatch.seconds());
}

}  // namespace
}  // namespace halogrid

int main() {  // NOLINT(bugprone-exception-escape): any failure should end the benchmark
  using namespace halogrid;
  const MpiSession mpi;
  const Communicator world(MPI_COMM_WORLD);
  check(HYPRE_Init());
  const double rate = gcells_per_second(world);
  if (world.is_root()) fmt::print("{}\n", rate);
  check(HYPRE_Finalize());
}
