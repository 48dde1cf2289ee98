#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "multigrid/cycle.hpp"
#include "solve/cycle_choice.hpp"
#include "solve/flux_system.hpp"

namespace halogrid {

/// Why a step could not be made.
enum class Breakdown : std::uint8_t {
  /// A symmetric system has turned out not to be positive definite.
  indefinite,
  division_by_zero,
};

/// A Krylov method with a multigrid cycle as its preconditioner. It keeps x and the residual in
/// f64. Its functions are collective.
class Krylov {
 public:
  Krylov() = default;
  virtual ~Krylov() = default;
  Krylov(const Krylov&) = delete;
  Krylov& operator=(const Krylov&) = delete;

  /// Starts from the system's residual field, whose norm this is.
  virtual void restart(double norm) = 0;

  /// The residual of the reading comes from a recurrence, which goes on falling where rounding
  /// stops the true one.
  virtual std::variant<Reading, Breakdown> step() = 0;

  [[nodiscard]] virtual LevelCounts levels() const = 0;
};

/// Conjugate gradients for a symmetric system, and BiCGStab for any other. Any `row_weights` make
/// the system symmetric for a cycle in f64, and must outlive the result. Throws OverBudget.
std::unique_ptr<Krylov> make_krylov(const TaskSpace& space, FluxSystem& system,
                                    const CycleChoice& choice, const Field<double>* row_weights);

}  // namespace halogrid
