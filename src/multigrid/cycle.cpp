#include "multigrid/cycle.hpp"

#include "grid/row_mover.hpp"
#include "multigrid/algebraic_cycle.hpp"
#include "multigrid/coarse_grid.hpp"
#include "multigrid/tasks.hpp"

namespace halogrid {
namespace {

/// Where a level stands in its hierarchy.
struct Descent {
  Index algebraic_cells = 0;
  bool finest = true;
  /// What led to the level.
  Coarsening previous{};
};

template <class T>
std::unique_ptr<Cycle> descend(const TaskSpace& space, Level<T>& level, const Descent& descent);

/// Calls `work` with a constant that says whether the stencil has corners.
template <class T, class Work>
auto by_form(const Stencil<T>& stencil, Work work) {
  return stencil.has_corners() ? work(std::true_type{}) : work(std::false_type{});
}

/// A `Transfer` with its memory.
template <class T>
struct TransferWeights {
  TransferWeights(Device& device, const Subgrid& coarse, const Coarsening& coarsening) {
    const Arena arena(device, bytes(coarse, coarsening));
    for (int plane = 0; plane < Transfer<T>::plane_count(coarsening); ++plane)
      planes.emplace_back(arena, coarse);
    view = {coarsening, planes[0].plane(), planes[1].origin() - planes[0].origin()};
  }

  static Index bytes(const Subgrid& coarse, const Coarsening& coarsening) {
    return Transfer<T>::plane_count(coarsening) * Field<T>::bytes(coarse);
  }

  std::vector<Field<T>> planes;
  Transfer<T> view;
};

/// Smooths on a grid, and corrects from a coarser one.
template <class T>
class GridCycle final : public Cycle {
 public:
  GridCycle(const TaskSpace& space, Level<T>& fine, const Coarsening& coarsening,
            Index algebraic_cells)
      : run_(space),
        run_unrounded_(space),
        fine_(fine),
        coarse_(space.executor, coarse_grid(fine.grid, coarsening), coarse_form(fine)),
        covering_(covering_cells(coarse_.grid, coarsening)),
        interpolation_(space.executor.device, coarse_.grid, coarsening) {
    if (!fine.stencil.symmetric) {
      restriction_.emplace(space.executor.device, coarse_.grid, coarsening);
      find_weights(space.executor, *restriction_, Orientation::transposed);
    }
    // These come last, because the coarse operator needs their deficits.
    find_weights(space.executor, interpolation_,
                 fine.stencil.symmetric ? Orientation::given : Orientation::symmetric_part);
    fine.draft.halo.update();
    by_form(fine.stencil, [&](auto corners) {
      run_(FindCoarseOperator<T, corners()>{fine.stencil, interpolation_.view,
                                            restriction().first_plane, fine.draft.field.plane(),
                                            coarse_.stencil},
           coarse_.grid.local_cells());
    });
    // Any wait behind an exchange needs a deadline.
    space.executor.synchronize();
    if (fine.unrounded) fine.coefficients.clear();
    update_halos(space.executor, coarse_.grid, coarse_.coefficients);
    coarser_ = descend(space, coarse_, {algebraic_cells, false, coarsening});
  }

  /// Without the coarser cycles.
  static Index bytes(const Level<T>& fine, const Coarsening& coarsening) {
    const Subgrid coarse = coarse_grid(fine.grid, coarsening);
    return Level<T>::bytes(coarse, coarse_form(fine)) +
           (fine.stencil.symmetric ? 1 : 2) * TransferWeights<T>::bytes(coarse, coarsening);
  }

  void apply() override {
    fine_.rhs.halo.update();
    smooth<SmoothBefore>();
    fine_.result.halo.update();
    run_(Restrict<T>{restriction(), fine_.result.field.plane(), coarse_.rhs.field.plane()},
         coarse_.grid.local_cells());
    coarser_->apply();
    coarse_.result.halo.update();
    run_(Interpolate<T>{interpolation_.view, fine_.draft.field.plane(),
                        coarse_.result.field.plane()},
         covering_);
    fine_.draft.halo.update();
    smooth<SmoothAfter>();
  }

  [[nodiscard]] LevelCounts levels() const override {
    LevelCounts counts = coarser_->levels();
    ++counts.grid;
    return counts;
  }

 private:
  static StencilForm coarse_form(const Level<T>& fine) {
    return {.corners = true, .symmetric = fine.stencil.symmetric};
  }

  [[nodiscard]] const Transfer<T>& restriction() const {
    return restriction_ ? restriction_->view : interpolation_.view;
  }

  void find_weights(const Executor& executor, const TransferWeights<T>& weights,
                    Orientation orientation) {
    by_form(fine_.stencil, [&](auto corners) {
      run_(FindWeights<T, corners()>{fine_.stencil, orientation, weights.view,
                                     fine_.draft.field.plane()},
           covering_);
    });
    update_halos(executor, coarse_.grid, weights.planes);
  }

  template <bool Corners, class Stored>
  [[nodiscard]] Smoothing<T, Corners, Stored> smoothing(const Stencil<Stored>& stencil) const {
    const JacobiWeights weights = JacobiWeights::for_system(stencil.symmetric);
    return {stencil,
            fine_.stencil.pitch,
            fine_.rhs.field.origin(),
            fine_.draft.field.origin(),
            fine_.result.field.origin(),
            static_cast<T>(weights.first),
            static_cast<T>(weights.second)};
  }

  template <template <class, bool, class> class Task>
  void smooth() const {
    const Block cells = fine_.grid.local_cells();
    if constexpr (std::is_same_v<T, float>) {
      if (fine_.unrounded) {
        run_unrounded_(Task<T, false, double>{smoothing<false>(*fine_.unrounded)}, cells);
        return;
      }
    }
    by_form(fine_.stencil, [&](auto corners) {
      run_(Task<T, corners(), T>{smoothing<corners()>(fine_.stencil)}, cells);
    });
  }

  Runner<MultigridTasks<T>> run_;
  Runner<UnroundedTasks> run_unrounded_;
  Level<T>& fine_;
  Level<T> coarse_;
  Block covering_;
  TransferWeights<T> interpolation_;
  /// Unless it is the interpolation's transpose.
  std::optional<TransferWeights<T>> restriction_;
  std::unique_ptr<Cycle> coarser_;
};

/// Moves a level to fewer ranks, and runs its cycle there.
template <class T>
class GatheredCycle final : public Cycle {
 public:
  GatheredCycle(const TaskSpace& space, Level<T>& spread, const Subgrid& onto,
                const Descent& descent)
      : gathered_(space.executor, onto, spread.form()),
        gather_(space.executor, spread.grid, spread.rhs.field, gathered_.grid, gathered_.rhs.field),
        scatter_(space.executor, gathered_.grid, gathered_.result.field, spread.grid,
                 spread.result.field) {
    for (std::size_t i = 0; i < spread.coefficients.size(); ++i) {
      const RowMover mover(space.executor, spread.grid, spread.coefficients[i], gathered_.grid,
                           gathered_.coefficients[i]);
      mover.move();
      space.executor.synchronize();
    }
    update_halos(space.executor, gathered_.grid, gathered_.coefficients);
    cycle_ = descend(space, gathered_, descent);
  }

  void apply() override {
    gather_.move();
    cycle_->apply();
    scatter_.move();
  }

  [[nodiscard]] LevelCounts levels() const override { return cycle_->levels(); }

 private:
  Level<T> gathered_;
  RowMover gather_;
  RowMover scatter_;
  std::unique_ptr<Cycle> cycle_;
};

template <class T>
std::unique_ptr<Cycle> descend(const TaskSpace& space, Level<T>& level, const Descent& descent) {
  const Subgrid& grid = level.grid;
  const auto gathered = [&](RowPartition partition) {
    const Subgrid onto = level_grid(grid.shape, std::move(partition), grid.rank);
    space.budget.require(Level<T>::bytes(onto, level.form()));
    return std::make_unique<GatheredCycle<T>>(space, level, onto, descent);
  };
  // Below this, an exchange takes longer than the work that it shares out.
  const Index least_cells = Index{1} << (space.executor.device.info().is_gpu ? 16 : 12);
  if (!descent.finest) {
    if (auto fewer = gather_small_shares(grid, least_cells)) return gathered(std::move(*fewer));
  }
  if (grid.shape.cells() <= descent.algebraic_cells) return make_algebraic_cycle(space, level);

  const AxisStrengths strengths = by_form(level.stencil, [&](auto corners) {
    return Runner<MultigridTasks<T>>(space).tally(WeighAxes<T, corners()>{level.stencil},
                                                  grid.local_cells());
  });
  const Coarsening coarsening = choose_coarsening(grid, strengths, descent.previous);
  if (coarsening.y.halved) {
    if (auto fewer = gather_single_rows(grid)) return gathered(std::move(*fewer));
  }
  space.budget.require(GridCycle<T>::bytes(level, coarsening));
  return std::make_unique<GridCycle<T>>(space, level, coarsening, descent.algebraic_cells);
}

}  // namespace

template <class T>
std::unique_ptr<Cycle> make_cycle(const TaskSpace& space, Level<T>& level, Index algebraic_cells) {
  return descend(space, level, {.algebraic_cells = algebraic_cells});
}

void warm_up_cycles(const Device& device) {
  Runner<MultigridTasks<float>>::warm_up(device);
  Runner<MultigridTasks<double>>::warm_up(device);
  Runner<UnroundedTasks>::warm_up(device);
  Runner<algebraic::Tasks>::warm_up(device);
}

template std::unique_ptr<Cycle> make_cycle(const TaskSpace&, Level<float>&, Index);
template std::unique_ptr<Cycle> make_cycle(const TaskSpace&, Level<double>&, Index);

}  // namespace halogrid
