#include "solve/krylov.hpp"

#include <cmath>
#include <type_traits>

#include "solve/krylov_tasks.hpp"

namespace halogrid {
namespace {

/// What the methods build their cycle from.
struct CycleSource {
  const TaskSpace& space;
  FluxSystem& system;
  Index algebraic_cells;
  const Field<double>* row_weights;
};

/// In f64 the cycle can share the system's coefficients, and in conjugate gradients its residual
/// too.
template <class T>
Level<T> finest_level(const CycleSource& source) {
  const Executor& executor = source.space.executor;
  const Subgrid& grid = source.system.grid();
  const LoadedSystem& fields = source.system.fields();
  const Stencil<double>& stencil = fields.view.stencil;
  const Runner<KrylovTasks> run(source.space);
  const Block stored{grid.stored_rows(), grid.stored_columns()};
  if constexpr (std::is_same_v<T, float>) {
    // Rounded coefficients are quicker to read, but only a symmetric system has room to keep them.
    Level<T> level = stencil.symmetric ? Level<T>(executor, grid, StencilForm{.symmetric = true})
                                       : Level<T>(executor, grid, stencil);
    for (std::size_t i = 0; i < level.coefficients.size(); ++i)
      run(Rescale<T>{fields.coefficients[i].plane(), 1, level.coefficients[i].plane()}, stored);
    return level;
  } else if (source.row_weights != nullptr) {
    Level<T> level(executor, grid, StencilForm{.symmetric = true});
    for (std::size_t i = 0; i < level.coefficients.size(); ++i)
      run(Weigh{fields.coefficients[i].plane(), source.row_weights->plane(),
                level.coefficients[i].plane()},
          stored);
    return level;
  } else {
    std::vector<Field<double>> planes;
    planes.reserve(fields.coefficients.size());
    for (const Field<double>& plane : fields.coefficients) planes.push_back(plane.share());
    return {executor, grid, stencil, std::move(planes),
            stencil.symmetric ? fields.residual.share() : Field<double>(executor.device, grid)};
  }
}

/// What the methods share. They see the residual times `scale_`, which keeps it in the range of
/// `T`.
template <class T>
class Preconditioned : public Krylov {
 public:
  void restart(double norm) final {
    system_.project_residual();
    if (std::is_same_v<T, float>) scale_ = scale_for(system_.stored(norm));
    run(Rescale<T>{system_.view().residual, scale_, cycle_rhs()});
    // The residual is that of x as it was rounded.
    if (const auto& remainder = system_.fields().remainder)
      run(Rescale<double>{remainder->plane(), 0, remainder->plane()});
    rho_ = 0;
  }

  [[nodiscard]] LevelCounts levels() const final { return cycle_->levels(); }

 protected:
  explicit Preconditioned(const CycleSource& source)
      : system_(source.system),
        row_weights_(source.row_weights),
        run_(source.space),
        level_(finest_level<T>(source)),
        cycle_(make_cycle(source.space, level_, source.algebraic_cells)) {}

  template <class Task>
  void run(const Task& task) const {
    run_(task, level_.grid.local_cells());
  }

  template <class Task>
  [[nodiscard]] auto tally(const Task& task) const {
    return run_.tally(task, level_.grid.local_cells());
  }

  template <class Task>
  [[nodiscard]] double sum(const Task& task) const {
    return tally(task).value();
  }

  [[nodiscard]] const FineSystem& system() const { return system_.view(); }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] Plane<T> cycle_rhs() const { return level_.rhs.field.plane(); }
  [[nodiscard]] const HaloField<T>& cycle_result() const { return level_.result; }

  /// May change `cycle_rhs`, but not in conjugate gradients.
  void precondition() const {
    if constexpr (std::is_same_v<T, double>) {
      if (row_weights_ != nullptr) run(Weigh{cycle_rhs(), row_weights_->plane(), cycle_rhs()});
    }
    cycle_->apply();
  }

  /// Returns the last step's value, or 0 after a restart.
  double replace_rho(double rho) { return std::exchange(rho_, rho); }

  /// Updates the direction's halo.
  [[nodiscard]] Product<T> product_with(const HaloField<T>& direction) const {
    direction.halo.update();
    return {system().stencil, direction.field.plane()};
  }

  /// Returns the dot product of the two.
  [[nodiscard]] double multiply(const HaloField<T>& direction, const Field<double>& product) const {
    return sum(Multiply<T>{product_with(direction), product.plane()});
  }

  template <class Values>
  Reading advance(double length, const HaloField<T>& direction, const Values& product) {
    const double x_factor = length / scale_ / system().unit;
    if (const auto& remainder = system_.fields().remainder)
      run(KeepRemainder<T>{system().x, direction.field.plane(), x_factor, remainder->plane()});
    const StepTally step =
        tally(Advance<T, Values>{system().x, direction.field.plane(), x_factor, system().residual,
                                 product, length / scale_, cycle_rhs(), scale_});
    Reading reading = system_.after_step(step.residual, direction.field.plane(), x_factor);
    reading.step = step.largest_change;
    return reading;
  }

 private:
  FluxSystem& system_;
  const Field<double>* row_weights_;
  Runner<KrylovTasks> run_;
  Level<T> level_;
  std::unique_ptr<Cycle> cycle_;
  double scale_ = 1;
  double rho_ = 0;
};

template <class T>
class ConjugateGradients final : public Preconditioned<T> {
 public:
  explicit ConjugateGradients(const CycleSource& source)
      : Preconditioned<T>(source),
        direction_(source.space.executor, source.system.grid()),
        product_(product_field(source.space.executor.device, source.system.grid())) {}

  std::variant<Reading, Breakdown> step() override {
    this->precondition();
    const Plane<T> preconditioned = this->cycle_result().field.plane();
    const double rho = this->sum(Dot<T>{this->cycle_rhs(), preconditioned});
    if (!std::isnormal(rho)) return Breakdown::division_by_zero;
    const double last_rho = this->replace_rho(rho);
    this->run(Conjugate<T>{preconditioned, static_cast<T>(last_rho == 0 ? 0 : rho / last_rho),
                           direction_.field.plane()});
    const double energy = this->multiply(direction_, product_);
    if (energy < 0) return Breakdown::indefinite;
    if (!std::isnormal(rho / energy)) return Breakdown::division_by_zero;
    return this->advance(rho / energy, direction_, product_.plane());
  }

 private:
  /// The cycle's result is used up before the product is made.
  [[nodiscard]] Field<double> product_field(Device& device, const Subgrid& grid) const {
    if constexpr (std::is_same_v<T, double>) return this->cycle_result().field.share();
    return {device, grid};
  }

  HaloField<T> direction_;
  Field<double> product_;
};

/// Van der Vorst's method (SIAM J. Sci. Stat. Comput. 13, 1992). A step takes two cycles.
template <class T>
class BiCgStab final : public Preconditioned<T> {
 public:
  explicit BiCgStab(const CycleSource& source)
      : Preconditioned<T>(source),
        direction_(source.space.executor.device, source.system.grid()),
        first_product_(source.space.executor.device, source.system.grid()) {}

  std::variant<Reading, Breakdown> step() override {
    const Plane<double> residual = this->system().residual;
    const HaloField<T>& preconditioned = this->cycle_result();
    const double rho = this->scale() * dot_with_shadow(residual);
    const double last_rho = this->replace_rho(rho);
    const double beta = last_rho == 0 || omega_ == 0 ? 0 : rho / last_rho * alpha_ / omega_;
    this->run(Biconjugate<T>{this->cycle_rhs(), beta, omega_, first_product_.plane(),
                             direction_.plane()});
    this->precondition();
    static_cast<void>(this->multiply(preconditioned, first_product_));
    alpha_ = rho / dot_with_shadow(first_product_.plane());
    if (!std::isnormal(alpha_)) return Breakdown::division_by_zero;
    const Reading half_way = this->advance(alpha_, preconditioned, first_product_.plane());

    this->precondition();
    // This product is evaluated twice, which saves a field.
    const Product<T> second_product = this->product_with(preconditioned);
    const Projection projection = this->tally(Project<T>{second_product, residual});
    omega_ = this->scale() * projection.along.value() / projection.squares.value();
    if (!std::isnormal(omega_)) {
      omega_ = 0;
      return half_way;
    }
    Reading reading = this->advance(omega_, preconditioned, second_product);
    reading.step += half_way.step;
    return reading;
  }

 private:
  [[nodiscard]] double dot_with_shadow(Plane<double> values) const {
    return this->sum(DotWithShadow{values, this->system().rows.begin});
  }

  Field<T> direction_;
  Field<double> first_product_;
  double alpha_ = 0;
  double omega_ = 0;
};

template <class T>
std::unique_ptr<Krylov> make_in_precision(const CycleSource& source) {
  const Subgrid& grid = source.system.grid();
  const StencilForm form{.symmetric = source.system.view().stencil.symmetric};
  // At most a level and two vectors.
  source.space.budget.require(Level<T>::bytes(grid, form) + 2 * Field<double>::bytes(grid));
  if (form.symmetric) return std::make_unique<ConjugateGradients<T>>(source);
  return std::make_unique<BiCgStab<T>>(source);
}

}  // namespace

std::unique_ptr<Krylov> make_krylov(const TaskSpace& space, FluxSystem& system,
                                    const CycleChoice& choice, const Field<double>* row_weights) {
  const CycleSource source{space, system, choice.algebraic_cells, row_weights};
  return choice.single_precision ? make_in_precision<float>(source)
                                 : make_in_precision<double>(source);
}

}  // namespace halogrid
