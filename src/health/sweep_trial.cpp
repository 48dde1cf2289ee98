#include "health/sweep_trial.hpp"

#include <bit>
#include <utility>
#include <vector>

#include "task/list_work.hpp"
#include "workloads/axpby_kernels.hpp"

namespace halogrid::health {
namespace {

using Tile = std::vector<double>;

constexpr EqualWeightsRule<double, false> laplace{
    .uniform = {.source = 0, .west = 0.25, .east = 0.25, .south = 0.25, .north = 0.25}, .keep = 0};

Tile seeded_tile() {
  Tile tile;
  for (Index i = 0; i < TiledGrid::tile_cells; ++i)
    tile.push_back(seeded_value<double>(1, Sequence::x, i));
  return tile;
}

Tile swept_on_host(Tile tile, Index sweeps) {
  constexpr Index rows = TiledGrid::tile_rows;
  constexpr Index columns = TiledGrid::tile_columns;
  Tile next(tile.size());
  for (Index sweep = 0; sweep < sweeps; ++sweep) {
    for (Index row = 0; row < rows; ++row) {
      const double* south = tile.data() + wrap(row - 1, rows) * columns;
      const double* center = tile.data() + row * columns;
      const double* north = tile.data() + wrap(row + 1, rows) * columns;
      double* updated = next.data() + row * columns;
      for (Index j = 0; j < columns; ++j) {
        const double west = center[j == 0 ? columns - 1 : j - 1];
        const double east = center[j == columns - 1 ? 0 : j + 1];
        updated[j] = ((north[j] + east) + (south[j] + west)) / 4;
      }
    }
    std::swap(tile, next);
  }
  return tile;
}

Buffer<double> upload(Device& device, const Tile& tile) {
  Buffer<double> buffer(device, TiledGrid::tile_cells);
  queue_copy(device, buffer.data(), tile.data(), TiledGrid::tile_cells);
  device.synchronize(Stream::main);
  return buffer;
}

Subgrid grid_of(const Executor& alone, Index tiles, PassDepths depths, Index sweeps) {
  const Index across = Index{1} << (std::bit_width(static_cast<std::uint64_t>(tiles)) / 2);
  Subgrid grid = even_subgrid(alone, {.nx = across * TiledGrid::tile_columns,
                                      .ny = tiles / across * TiledGrid::tile_rows,
                                      .periodic_x = true,
                                      .periodic_y = true});
  grid.depth = agree_on_depth(alone, grid, depths, sweeps);
  return grid;
}

}  // namespace

SweepTrial::SweepTrial(const Executor& alone, Index tiles)
    : executor_(alone),
      // Few enough that sweeps do not smooth an error away, unless it is in the last few bits.
      round_sweeps_(alone.device.info().is_gpu ? 400 : 100),
      kernels_(jacobi_kernels<double>(alone.device, laplace)),
      grid_(grid_of(alone, tiles, kernels_->sweeps().depths(), round_sweeps_)),
      sweeper_(alone, grid_, kernels_->sweeps(), {}),
      start_(upload(alone.device, seeded_tile())),
      expected_(upload(alone.device, swept_on_host(seeded_tile(), round_sweeps_))) {
  // This loads the kernel.
  sweeper_.pass(round_sweeps_);
}

LoadResult SweepTrial::run(Seconds duration, const LoadObserver& observe) {
  Device& device = executor_.device;
  const Index cells = grid_.shape.cells();
  Checksum wrong_cells(device);
  Index wrong = 0;
  const auto start_over = [&] {
    run_on_list(device, FillCells{tiled(start_)}, cells, wrong_cells);
    sweeper_.update_halos();
    executor_.synchronize();
  };
  const auto verify_and_observe = [&](Index done) {
    run_on_list(device, CountWrongCells{tiled(expected_)}, cells, wrong_cells);
    const Watchdog::Guard guard(executor_.watchdog, "the device");
    wrong += static_cast<Index>(wrong_cells.take());
    return observe(done);
  };
  Load load(executor_.watchdog, wrong_cells);
  load.run(
      {.duration = duration}, cells * round_sweeps_, verify_and_observe,
      [&](Index /*updates*/) { queue_round(); }, start_over);
  return load.result(wrong, std::nullopt);
}

void SweepTrial::queue_round() {
  for (Index done = 0; done < round_sweeps_;) done += sweeper_.pass(round_sweeps_ - done);
}

TiledGrid SweepTrial::tiled(const Buffer<double>& tile) const {
  return {.field = sweeper_.current().plane(), .nx = grid_.shape.nx, .tile = tile.data()};
}

}  // namespace halogrid::health
