#pragma once

#include <memory>

#include "health/work.hpp"
#include "solver/jacobi_kernels.hpp"
#include "sweep/sweeper.hpp"
#include "workloads/load.hpp"

namespace halogrid::health {

/// Jacobi in f64 on a periodic grid that a rank has to itself. The start repeats one seeded tile,
/// so the result does too: the host sweeps that tile alone, and every cell must have its bits.
class SweepTrial {
 public:
  /// `alone` has only this rank. `tiles` is a power of two.
  SweepTrial(const Executor& alone, Index tiles);

  /// At most.
  static constexpr Index bytes_per_tile = 3 * TiledGrid::tile_cells * size_of<double>;

  /// Sweeps in rounds, and verifies each. A repetition is one update of a cell.
  LoadResult run(Seconds duration, const LoadObserver& observe);

  /// The tile from which each round starts, on the device.
  [[nodiscard]] double* start() const { return start_.data(); }

 private:
  void queue_round();
  [[nodiscard]] TiledGrid tiled(const Buffer<double>& tile) const;

  Executor executor_;
  Index round_sweeps_;
  std::unique_ptr<JacobiKernels<double>> kernels_;
  Subgrid grid_;
  Sweeper<double> sweeper_;
  Buffer<double> start_;
  Buffer<double> expected_;
};

}  // namespace halogrid::health
