// hypre's PCG with PFMG on a symmetric five-diagonal file, to a relative residual of 1e-8. Prints
// the time for set-up and solve with the best of four smoother settings as JSON, or null if none
// converges.

#include <optional>
#include <span>

#include "hypre_struct.hpp"
#include "io/diagonal_file.hpp"
#include "runtime/stopwatch.hpp"

namespace halogrid::hypre {
namespace {

constexpr HYPRE_Int weighted_jacobi = 1;
constexpr HYPRE_Int red_black = 2;

struct Smoother {
  HYPRE_Int kind;
  /// Whether levels are skipped where the system is isotropic.
  HYPRE_Int skips;
};

struct Timing {
  double seconds;
  HYPRE_Int iterations;
};

class Problem {
 public:
  Problem(const Communicator& world, const System& system)
      : world_(world),
        grid_(world, system.shape()),
        matrix_(grid_.matrix()),
        rhs_(grid_.vector(read(system, Term::rhs))) {
    check(HYPRE_StructMatrixSetSymmetric(matrix_.get(), 1));
    check(HYPRE_StructMatrixInitialize(matrix_.get()));
    for (const Term term : {Term::center, Term::west, Term::south}) {
      HYPRE_Int entry = Grid::entries[static_cast<std::size_t>(term)];
      check(HYPRE_StructMatrixSetBoxValues(matrix_.get(), grid_.lower.data(), grid_.upper.data(), 1,
                                           &entry, read(system, term).data()));
    }
    check(HYPRE_StructMatrixAssemble(matrix_.get()));
  }

  std::optional<Timing> solve(Smoother smoother, HYPRE_Int most_iterations) {
    const auto x = grid_.vector(grid_.filled(0));
    const auto cycle = make(HYPRE_StructPFMGDestroy, HYPRE_StructPFMGCreate, world_.handle());
    check(HYPRE_StructPFMGSetMaxIter(cycle.get(), 1));
    check(HYPRE_StructPFMGSetTol(cycle.get(), 0));
    check(HYPRE_StructPFMGSetZeroGuess(cycle.get()));
    check(HYPRE_StructPFMGSetRelaxType(cycle.get(), smoother.kind));
    check(HYPRE_StructPFMGSetSkipRelax(cycle.get(), smoother.skips));
    const auto pcg = make(HYPRE_StructPCGDestroy, HYPRE_StructPCGCreate, world_.handle());
    check(HYPRE_StructPCGSetTol(pcg.get(), tolerance));
    check(HYPRE_StructPCGSetTwoNorm(pcg.get(), 1));
    check(HYPRE_StructPCGSetMaxIter(pcg.get(), most_iterations));
    check(HYPRE_StructPCGSetLogging(pcg.get(), 1));
    check(HYPRE_StructPCGSetPrecond(pcg.get(), HYPRE_StructPFMGSolve, HYPRE_StructPFMGSetup,
                                    cycle.get()));

    world_.barrier();
    const Stopwatch stopwatch;
    check(HYPRE_StructPCGSetup(pcg.get(), matrix_.get(), rhs_.get(), x.get()));
    const HYPRE_Int status = HYPRE_StructPCGSolve(pcg.get(), matrix_.get(), rhs_.get(), x.get());
    Timing timing{.seconds = world_.max(stopwatch.seconds()), .iterations = 0};
    if (status == HYPRE_ERROR_CONV) {
      check(HYPRE_ClearAllErrors());
      return std::nullopt;
    }
    check(status);
    check(HYPRE_StructPCGGetNumIterations(pcg.get(), &timing.iterations));
    return timing;
  }

 private:
  static constexpr double tolerance = 1e-8;

  [[nodiscard]] std::vector<double> read(const System& system, Term term) const {
    std::vector<double> values = grid_.filled(0);
    system.read(term, grid_.cells, values);
    return values;
  }

  const Communicator& world_;
  Grid grid_;
  Owner<HYPRE_StructMatrix> matrix_;
  Owner<HYPRE_StructVector> rhs_;
};

std::optional<Timing> best_time(const Communicator& world, const std::string& path) {
  Problem problem(world, *open_diagonal_file(InputFile(path), {}, 1));
  std::optional<Timing> best;
  for (const HYPRE_Int kind : {weighted_jacobi, red_black}) {
    for (const HYPRE_Int skips : {0, 1}) {
      // No setting makes an iteration three times cheaper.
      const std::optional timing = problem.solve({kind, skips}, best ? 3 * best->iterations : 1000);
      if (timing && (!best || timing->seconds < best->seconds)) best = timing;
    }
  }
  return best;
}

}  // namespace
}  // namespace halogrid::hypre

// NOLINTNEXTLINE(bugprone-exception-escape): any failure should end the benchmark
int main(int count, char** arguments) {
  using namespace halogrid;
  if (count != 2) throw InputError("usage: hypre_pcg FILE");
  const MpiSession mpi;
  const Communicator world(MPI_COMM_WORLD);
  hypre::check(HYPRE_Init());
  const std::optional best = hypre::best_time(world, arguments[1]);
  if (world.is_root()) {
    fmt::print("{}\n", best ? fmt::format(R"({{"seconds": {}, "iterations": {}}})", best->seconds,
                                          best->iterations)
                            : "null");
  }
  hypre::check(HYPRE_Finalize());
}
