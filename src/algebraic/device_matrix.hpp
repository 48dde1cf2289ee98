#pragma once

#include <memory>

#include "algebraic/ghosts.hpp"
#include "algebraic/tasks.hpp"
#include "device/arena.hpp"
#include "task/runner.hpp"

namespace halogrid::algebraic {

/// A rank's rows of a distributed matrix, on its device.
class DeviceMatrix {
 public:
  /// Collective. `columns` deals out the vectors that it will multiply.
  DeviceMatrix(const TaskSpace& space, const SparseRows& rows, const RowPartition& columns);

  [[nodiscard]] const MatrixView& view() const { return view_; }

  /// Collective. Call it before a task multiplies x.
  void fetch_ghosts(const double* x) const;

 private:
  DeviceMatrix(const TaskSpace& space, const SparseRows& rows, const Ghosts& ghosts);

  Runner<Tasks> run_;
  Arena arena_;
  MatrixView view_;
  Index sent_;
  const Index* sent_positions_;
  double* packed_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace halogrid::algebraic
