#pragma once

#include "device/device.hpp"
#include "sweep/pass.hpp"

namespace halogrid {

/// A rule, with the schedule that applies it on one kind of device.
template <class T>
class SweepKernel {
 public:
  SweepKernel() = default;
  virtual ~SweepKernel() = default;
  SweepKernel(const SweepKernel&) = delete;
  SweepKernel& operator=(const SweepKernel&) = delete;

  [[nodiscard]] virtual PassDepths depths() const = 0;

  /// The units that take one tile from every strip of such a pass, side by side.
  [[nodiscard]] virtual Index units_across(const PassGeometry& geometry) const = 0;

  /// Queues the pass on at most `units` of the device's multiprocessors or threads.
  virtual void run(const Pass<T>& pass, Stream stream, int units) = 0;
};

}  // namespace halogrid
