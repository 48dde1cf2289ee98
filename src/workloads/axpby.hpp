#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "grid/executor.hpp"
#include "workloads/axpby_kernels.hpp"

namespace halogrid {

struct AxpbySettings {
  /// Per vector and rank.
  Index elements = 0;
  Index repetitions = 0;
  /// Without a value, each repetition draws its own.
  std::optional<double> alpha;
  std::optional<double> beta;
  std::uint64_t seed = 0;
};

/// y = alpha x + beta y on one rank's part of two seeded vectors.
template <class T>
class Axpby {
 public:
  Axpby(const Executor& executor, const AxpbySettings& settings);

  static Index bytes(const AxpbySettings& settings) {
    return 2 * (settings.elements + settings.repetitions) * size_of<T>;
  }

  /// Collective, so that all ranks load their devices at once. Returns this rank's seconds.
  double run(const std::function<void(Index repetitions_done)>& observe);

  /// Checks every element of x and y against its value after all the repetitions.
  [[nodiscard]] Faults verify();

  [[nodiscard]] const AxpbyVectors<T>& vectors() const { return vectors_; }
  [[nodiscard]] const std::vector<Scalars<T>>& scalars() const { return scalars_; }

 private:
  Executor executor_;
  std::unique_ptr<AxpbyKernels<T>> kernels_;
  Buffer<T> x_;
  Buffer<T> y_;
  AxpbyVectors<T> vectors_;
  std::vector<Scalars<T>> scalars_;
  Buffer<Scalars<T>> device_scalars_;
};

}  // namespace halogrid
