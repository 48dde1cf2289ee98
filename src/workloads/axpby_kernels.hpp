#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include "device/device.hpp"
#include "device/host_device.hpp"
#include "device/scramble.hpp"
#include "task/checksum.hpp"

namespace halogrid {

enum class Sequence : std::uint8_t { x, y, alpha, beta };

/// A number in [-1, 1] that depends on nothing but the arguments.
template <class T>
HALOGRID_HOST_DEVICE T seeded_value(std::uint64_t seed, Sequence sequence, Index index) {
  const std::uint64_t bits = seeded_bits(seed, 4 * index + static_cast<Index>(sequence));
  return static_cast<T>(static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-52 - 1);
}

/// What a new value of y adds to the checksum.
template <class T>
HALOGRID_HOST_DEVICE std::uint32_t word_sum(T value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(value));
  return static_cast<std::uint32_t>(bits + (bits >> 32U));
}

template <class T>
struct Scalars {
  T alpha;
  T beta;

  [[nodiscard]] HALOGRID_HOST_DEVICE T apply(T x, T y) const {
    return std::fma(alpha, x, beta * y);
  }
};

/// What a check finds.
struct Findings {
  std::uint64_t wrong = 0;
  std::uint64_t not_finite = 0;
  /// Its lower half is what the repetitions should have added to theirs.
  std::uint64_t checksum = 0;

  void operator+=(const Findings& other) {
    wrong += other.wrong;
    not_finite += other.not_finite;
    checksum += other.checksum;
  }
};

/// One rank's vectors.
template <class T>
struct AxpbyVectors {
  /// Elements that one thread checks together, sharing its loads of the scalars.
  static constexpr int group = 32;

  T* x;
  T* y;
  Index size;
  /// The global index of element 0.
  Index first;
  std::uint64_t seed;

  [[nodiscard]] bool fit_into(Index bytes) const { return 2 * size * size_of<T> <= bytes; }

  HALOGRID_HOST_DEVICE void fill(Index i) const {
    x[i] = seeded_value<T>(seed, Sequence::x, first + i);
    y[i] = seeded_value<T>(seed, Sequence::y, first + i);
  }

  /// Recomputes elements `start`, `start + stride`, ... from the seed, in registers, and compares.
  HALOGRID_HOST_DEVICE Findings check(Index start, Index stride, const Scalars<T>* scalars,
                                      Index repetitions) const {
    std::array<T, group> xs;
    std::array<T, group> ys;
    std::array<std::uint32_t, group> sums{};
    for (std::size_t k = 0; k < group; ++k) {
      const Index index = first + start + static_cast<Index>(k) * stride;
      xs[k] = seeded_value<T>(seed, Sequence::x, index);
      ys[k] = seeded_value<T>(seed, Sequence::y, index);
    }
    for (Index r = 0; r < repetitions; ++r) {
      const Scalars<T> step = scalars[r];
      for (std::size_t k = 0; k < group; ++k) {
        ys[k] = step.apply(xs[k], ys[k]);
        sums[k] += word_sum(ys[k]);
      }
    }
    Findings findings;
    for (std::size_t k = 0; k < group; ++k) {
      const Index i = start + static_cast<Index>(k) * stride;
      if (i >= size) continue;
      findings.checksum += sums[k];
      if (!std::isfinite(ys[k])) {
        ++findings.not_finite;
      } else if (x[i] != xs[k] || y[i] != ys[k]) {
        ++findings.wrong;
      }
    }
    return findings;
  }
};

/// axpby's loops on one kind of device. All queue their work on the main stream.
template <class T>
class AxpbyKernels {
 public:
  AxpbyKernels() = default;
  virtual ~AxpbyKernels() = default;
  AxpbyKernels(const AxpbyKernels&) = delete;
  AxpbyKernels& operator=(const AxpbyKernels&) = delete;

  virtual void fill(const AxpbyVectors<T>& vectors) = 0;
  /// A pass through memory for each of the scalars, which are on the device.
  virtual void apply(const AxpbyVectors<T>& vectors, std::span<const Scalars<T>> scalars,
                     const Checksum& checksum) = 0;
  /// Adds to `findings`. Both it and `scalars` are in device memory.
  virtual void check(const AxpbyVectors<T>& vectors, const Scalars<T>* scalars, Index repetitions,
                     Findings* findings) = 0;
};

namespace cpu {
template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device);
}

namespace cuda {
template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device);
}

template <class T>
std::unique_ptr<AxpbyKernels<T>> axpby_kernels(const Device& device) {
  if constexpr (with_cuda) {
    if (device.info().is_gpu) return cuda::axpby_kernels<T>(device);
  }
  return cpu::axpby_kernels<T>(device);
}

}  // namespace halogrid
