#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "grid/executor.hpp"
#include "workloads/axpby_kernels.hpp"
#include "workloads/load.hpp"

namespace halogrid {

struct AxpbySettings {
  /// Per vector and rank.
  Index elements = 0;
  Index repetitions = 0;
  /// If there is one, the repetitions start over from the seed until it has passed.
  std::optional<Seconds> duration;
  /// Without a value, each repetition draws its own.
  std::optional<double> alpha;
  std::optional<double> beta;
  std::uint64_t seed = 0;
};

struct AxpbyResult {
  LoadResult load;
  bool overflowed = false;
};

/// y = alpha x + beta y on one rank's part of two seeded vectors.
template <class T>
class Axpby {
 public:
  Axpby(const Executor& executor, const AxpbySettings& settings);

  static Index bytes(const AxpbySettings& settings) {
    return 2 * (settings.elements + settings.repetitions) * size_of<T> + Checksum::bytes +
           size_of<Findings>;
  }

  /// How many repetitions take about a tenth of a second.
  static Index round_repetitions(const DeviceInfo& device, Index elements);

  /// Collective, so that all ranks load their devices at once. Call it once. Returns false if
  /// it was stopped amid its repetitions, which leaves nothing that `verify` could check soon.
  bool run(const LoadObserver& observe);

  /// Makes all repetitions again in registers, and compares the vectors and the checksums.
  [[nodiscard]] AxpbyResult verify();

  [[nodiscard]] const AxpbyVectors<T>& vectors() const { return vectors_; }
  [[nodiscard]] const std::vector<Scalars<T>>& scalars() const { return scalars_; }

 private:
  bool queue_repetitions(const LoadObserver& observe);

  Executor executor_;
  std::optional<Seconds> duration_;
  Checksum checksum_;
  /// One of its repetitions is all of ours.
  Load load_;
  std::unique_ptr<AxpbyKernels<T>> kernels_;
  Buffer<T> x_;
  Buffer<T> y_;
  AxpbyVectors<T> vectors_;
  std::vector<Scalars<T>> scalars_;
  Buffer<Scalars<T>> device_scalars_;
};

}  // namespace halogrid
