#include "solver/device_system.hpp"

#include <array>
#include <utility>

#include "device/vectorised.hpp"
#include "grid/halo_field.hpp"
#include "problem/piece_reader.hpp"

namespace halogrid {
namespace {

template <class T>
constexpr bool has_remainders = SystemView<T>::rounded;

/// The grid's cells along one side, and the step that leads out through it.
struct Side {
  Block cells;
  Index row_step;
  Index column_step;
};

/// The part of a side whose boundary values the rank stores. Those west and east of other ranks'
/// rows arrive with the halo. A corner's difference in rhs counts as west or east.
Side stored_side(Term side, const Subgrid& grid) {
  const GridShape& shape = grid.shape;
  const Range own = grid.global_rows();
  if (side == Term::west || side == Term::east) {
    const Index column = side == Term::west ? 0 : shape.nx - 1;
    return {
        {shape.periodic_x ? Range{} : own, {column, column + 1}}, 0, side == Term::west ? -1 : 1};
  }
  const Index step = side == Term::south ? -1 : 1;
  const Index row = side == Term::south ? 0 : shape.ny - 1;
  const bool stored =
      !shape.periodic_y && !own.empty() && own.grown(grid.halo_rows()).contains(row + step);
  const Index corner = shape.periodic_x ? 0 : 1;
  return {{stored ? Range{row, row + 1} : Range{}, {corner, shape.nx - corner}}, step, 0};
}

template <class T>
void compute_weights(const Structure& structure, Term term, std::span<const double> values,
                     const double* center, T* rounded, [[maybe_unused]] float* remainders) {
  cpu::vectorised([=] {
#pragma omp simd
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double weight = structure.weight(term, values[i], center[i]);
      rounded[i] = static_cast<T>(weight);
      if constexpr (has_remainders<T>)
        remainders[i] = static_cast<float>(weight - static_cast<double>(rounded[i]));
    }
  });
}

void compute_factors(const Structure& structure, std::span<const double> center, double* factors) {
  cpu::vectorised([=] {
#pragma omp simd
    for (std::size_t i = 0; i < center.size(); ++i)
      factors[i] = structure.residual_factor(center[i]);
  });
}

/// What the fields will hold of one slab, on the host.
template <class T>
class StagedSlab {
 public:
  StagedSlab(Device& device, const Structure& structure, Index capacity)
      : structure_(structure),
        capacity_(static_cast<std::size_t>(capacity)),
        weights_(device, capacity * structure.field_count(), Memory::host),
        remainders_(device, has_remainders<T> ? capacity * structure.field_count() : 0,
                    Memory::host),
        factors_(device, structure.storage == Storage::five_diagonals ? capacity : 0,
                 Memory::host) {}

  [[nodiscard]] T* weights(std::size_t field) const { return weights_.data() + field * capacity_; }
  [[nodiscard]] float* remainders(std::size_t field) const {
    return remainders_.data() + field * capacity_;
  }
  [[nodiscard]] double* factors() const { return factors_.data(); }

  /// Computes the part that starts at position `first`.
  void fill(Slab& slab, const Block& piece, std::size_t first) const {
    const auto cells = static_cast<std::size_t>(piece.cells());
    const double* center = slab.read(Term::center, piece);
    for (std::size_t f = 0; std::cmp_less(f, structure_.field_count()); ++f) {
      const Term term = weight_terms[f];
      compute_weights(structure_, term, {slab.read_briefly(term, piece), cells}, center,
                      weights(f) + first, has_remainders<T> ? remainders(f) + first : nullptr);
    }
    if (factors() != nullptr) compute_factors(structure_, {center, cells}, factors() + first);
  }

 private:
  const Structure& structure_;
  std::size_t capacity_;
  Buffer<T> weights_;
  Buffer<float> remainders_;
  Buffer<double> factors_;
};

}  // namespace

template <class T>
DeviceSystem<T>::DeviceSystem(const Executor& executor, const Subgrid& grid, const System& system,
                              const Structure& structure)
    : executor_(executor) {
  view_.width = grid.shape.nx;
  view_.height = grid.height();
  view_.pitch = Field<T>::pitch_for(grid);
  view_.uniform = structure.uniform_weights();
  view_.omega = structure.omega;
  view_.uniform_factor = structure.residual_factor(structure.uniform[Term::center]);
  if (structure.field_count() > 0) load_weights(grid, system, structure);
  if (structure.storage == Storage::boundary_values) load_boundaries(grid, system, structure);
}

template <class T>
Index DeviceSystem<T>::bytes(const Subgrid& grid, const Structure& structure) {
  Index total = structure.field_count() * (has_remainders<T> ? 2 : 1) * Field<T>::bytes(grid);
  if (structure.storage == Storage::five_diagonals) total += Field<double>::bytes(grid);
  if (structure.storage == Storage::boundary_values && has_remainders<T>) {
    total += 2 * (grid.height() + grid.shape.nx) * size_of<double>;
  }
  return total;
}

template <class T>
void DeviceSystem<T>::load_weights(const Subgrid& grid, const System& system,
                                   const Structure& structure) {
  Device& device = executor_.device;
  const auto count = static_cast<std::size_t>(structure.field_count());
  for (std::size_t f = 0; f < count; ++f) {
    view_.weights[f] = weights_.emplace_back(device, grid).origin();
    if (has_remainders<T>) view_.remainders[f] = remainders_.emplace_back(device, grid).origin();
  }
  if (structure.storage == Storage::five_diagonals) {
    view_.factors = factors_.emplace(device, grid).origin();
    view_.factor_pitch = factors_->pitch();
  }

  PieceReader reader(system, grid.own_cells().cells());
  // One is filled while the other goes to the device.
  const Index capacity = reader.batch_cells();
  const std::array stages{StagedSlab<T>(device, structure, capacity),
                          StagedSlab<T>(device, structure, capacity)};
  std::size_t turn = 0;
  reader.for_each_batch(grid.own_cells(), [&](const Block& block) {
    const StagedSlab<T>& stage = stages[turn++ % stages.size()];
    reader.for_each_piece(block, [&](std::size_t /*thread*/, Slab& slab, const Block& piece) {
      stage.fill(slab, piece, position_in(block, piece.rows.begin, piece.columns.begin));
    });
    // This frees the other stage for the next slab.
    device.synchronize(Stream::main);
    for (std::size_t f = 0; f < count; ++f) {
      weights_[f].upload(block, stage.weights(f));
      if (has_remainders<T>) remainders_[f].upload(block, stage.remainders(f));
    }
    if (factors_) factors_->upload(block, stage.factors());
  });

  // A neighbour that is still reading is slow, not dead: wait for it without a deadline.
  executor_.world.barrier();
  update_halos(executor_, grid, weights_);
  executor_.synchronize();
}

template <class T>
void DeviceSystem<T>::load_boundaries(const Subgrid& grid, const System& system,
                                      const Structure& structure) {
  Slab slab(system);
  PerTerm<const double*> exact_values;
  for (const Term term : neighbour_terms) {
    const Side side = stored_side(term, grid);
    if (side.cells.cells() <= 0) continue;
    const bool is_column = side.row_step == 0;
    // Indexed by local row, or by column.
    std::vector<double> exact(static_cast<std::size_t>(is_column ? grid.height() : grid.shape.nx));
    Boundary boundary{
        {side.cells.rows.shifted(side.row_step), side.cells.columns.shifted(side.column_step)},
        {},
        {}};
    double* next = exact.data() + (is_column ? 0 : side.cells.columns.begin);
    for_each_slab(side.cells, [&](const Block& block) {
      const double* rhs = slab.read(Term::rhs, block);
      for (Index i = 0; i < block.cells(); ++i, ++next) {
        *next = (structure.uniform[Term::rhs] - rhs[i]) / structure.uniform[term];
        boundary.values.push_back(static_cast<T>(*next));
      }
    });

    // A row beyond the grid matters to the residual only where it touches the rank's own rows.
    if (has_remainders<T> && grid.global_rows().contains(side.cells.rows.begin)) {
      boundary.exact = Buffer<double>(executor_.device, std::ssize(exact));
      queue_copy(executor_.device, boundary.exact.data(), exact.data(), std::ssize(exact));
      executor_.device.synchronize(Stream::main);
    }
    exact_values[term] = boundaries_.emplace_back(std::move(boundary)).exact.data();
  }
  view_.beyond_west = exact_values[Term::west];
  view_.beyond_east = exact_values[Term::east];
  view_.beyond_south = exact_values[Term::south];
  view_.beyond_north = exact_values[Term::north];
}

template <class T>
void DeviceSystem<T>::set_boundary_values(Field<T>& x) const {
  for (const Boundary& boundary : boundaries_) x.upload(boundary.cells, boundary.values.data());
}

template class DeviceSystem<float>;
template class DeviceSystem<double>;

}  // namespace halogrid
