#include "multigrid/algebraic_cycle.hpp"

#include "algebraic/hierarchy.hpp"
#include "multigrid/tasks.hpp"

namespace halogrid {
namespace {

/// A block of a stencil's planes on the host. Those that it lacks are empty.
template <class T>
std::array<std::vector<T>, 9> download(Device& device, const Stencil<T>& stencil,
                                       const Block& block) {
  std::array<std::vector<T>, 9> planes;
  unrolled_square<-1, 1>([&](int dy, int dx) {
    if (stencil.planes[point_at(dy, dx)] == nullptr || block.cells() == 0) return;
    std::vector<T>& plane = planes[point_at(dy, dx)];
    plane.resize(static_cast<std::size_t>(block.cells()));
    device.copy({.to = plane.data(),
                 .from = &stencil.term(block.rows.begin, block.columns.begin, dy, dx),
                 .bytes = block.columns.size() * size_of<T>,
                 .rows = block.rows.size(),
                 .from_pitch = stencil.pitch * size_of<T>},
                Stream::main);
  });
  device.synchronize(Stream::main);
  return planes;
}

template <class T>
algebraic::Operator as_matrix(Device& device, const Level<T>& level) {
  const Subgrid& grid = level.grid;
  const GridShape& shape = grid.shape;
  const auto planes = download(device, level.stencil, grid.local_cells());
  const auto make_row = [&](Index cell, std::vector<algebraic::Entry>& entries) {
    const Index row = grid.global_rows().begin + cell / shape.nx;
    const Index column = cell % shape.nx;
    unrolled_square<-1, 1>([&](int dy, int dx) {
      const std::vector<T>& plane = planes[point_at(dy, dx)];
      const T value = plane.empty() ? T{0} : plane[static_cast<std::size_t>(cell)];
      if (value == 0) return;
      const Index neighbour = wrap(row + dy, shape.ny) * shape.nx + wrap(column + dx, shape.nx);
      entries.push_back(
          {dy == 0 && dx == 0 ? algebraic::ground : neighbour, static_cast<double>(value)});
    });
  };
  return {grid.partition.mapped([&](Index row) { return row * shape.nx; }),
          {grid.local_cells().cells(), device.info().host_threads, make_row}};
}

template <class T>
class AlgebraicCycle final : public Cycle {
 public:
  AlgebraicCycle(const TaskSpace& space, Level<T>& level)
      : run_(space),
        level_(level),
        hierarchy_(space, as_matrix(space.executor.device, level),
                   JacobiWeights::for_system(level.stencil.symmetric)) {}

  void apply() override {
    const Block cells = level_.grid.local_cells();
    const Index width = cells.columns.size();
    run_(EnterAlgebraic<T>{level_.rhs.field.plane(), width, hierarchy_.opening()}, cells);
    run_(LeaveAlgebraic<T>{hierarchy_.cycle(), width, level_.result.field.plane()}, cells);
  }

  [[nodiscard]] LevelCounts levels() const override {
    return {.algebraic = hierarchy_.level_count(), .algebraic_unknowns = level_.grid.shape.cells()};
  }

 private:
  Runner<MultigridTasks<T>> run_;
  Level<T>& level_;
  algebraic::Hierarchy hierarchy_;
};

}  // namespace

template <class T>
std::unique_ptr<Cycle> make_algebraic_cycle(const TaskSpace& space, Level<T>& level) {
  algebraic::Hierarchy::require_room(space, level.grid.local_cells().cells());
  return std::make_unique<AlgebraicCycle<T>>(space, level);
}

template std::unique_ptr<Cycle> make_algebraic_cycle(const TaskSpace&, Level<float>&);
template std::unique_ptr<Cycle> make_algebraic_cycle(const TaskSpace&, Level<double>&);

}  // namespace halogrid
