#pragma once

#include "device/device.hpp"
#include "sweep/pass.hpp"
#include "sweep/schedule.hpp"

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

  /// How to divide such a pass over `height` rows when an exchange that takes `exchange_units`
  /// follows it.
  [[nodiscard]] virtual PassSchedule schedule(const PassGeometry& geometry, Index height,
                                              int exchange_units) const = 0;

  /// Queues the pass on at most `units` of the device's multiprocessors or threads.
  virtual void run(const Pass<T>& pass, Stream stream, int units) = 0;
};

}  // namespace halogrid
