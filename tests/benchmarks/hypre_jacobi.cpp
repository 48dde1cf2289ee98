// hypre's Struct Jacobi on the 4096 x 4096 `poisson` problem, with constant coefficients. Prints
// GCell/s.

#include "hypre_struct.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid::hypre {
namespace {

constexpr int side = 4096;
constexpr int sweeps = 100;

double gcells_per_second(const Communicator& world) {
  Grid grid(world, {.nx = side, .ny = side});
  std::array entries = Grid::entries;
  std::array<double, 5> coefficients{4, -1, -1, -1, -1};
  const auto matrix = grid.matrix();
  check(HYPRE_StructMatrixSetConstantEntries(matrix.get(), 5, entries.data()));
  check(HYPRE_StructMatrixInitialize(matrix.get()));
  check(HYPRE_StructMatrixSetConstantValues(matrix.get(), 5, entries.data(), coefficients.data()));
  check(HYPRE_StructMatrixAssemble(matrix.get()));
  const auto rhs = grid.vector(grid.filled(1));
  const auto x = grid.vector(grid.filled(0));

  const auto solver = make(HYPRE_StructJacobiDestroy, HYPRE_StructJacobiCreate, world.handle());
  check(HYPRE_StructJacobiSetMaxIter(solver.get(), sweeps));
  check(HYPRE_StructJacobiSetTol(solver.get(), 0));
  check(HYPRE_StructJacobiSetup(solver.get(), matrix.get(), rhs.get(), x.get()));
  world.barrier();
  const Stopwatch stopwatch;
  check(HYPRE_StructJacobiSolve(solver.get(), matrix.get(), rhs.get(), x.get()));
  return 1e-9 * side * side * sweeps / world.max(stopwatch.seconds());
}

}  // namespace
}  // namespace halogrid::hypre

int main() {  // NOLINT(bugprone-exception-escape): any failure should end the benchmark
  using namespace halogrid;
  const MpiSession mpi;
  const Communicator world(MPI_COMM_WORLD);
  hypre::check(HYPRE_Init());
  const double rate = hypre::gcells_per_second(world);
  if (world.is_root()) fmt::print("{}\n", rate);
  hypre::check(HYPRE_Finalize());
}
