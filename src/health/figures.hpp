#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "device/device.hpp"

namespace halogrid::health {

inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

struct Figure {
  double rate = unmeasured;
  /// Values and checksums.
  Index wrong = 0;
};

/// One of the loads that each device gets.
struct Trial {
  const char* name;
  const char* rate_name;
  const char* unit;
  /// The rate that the card could make at best, or 0 if that is unknown.
  double (*peak)(const DeviceInfo&);
  /// Of that peak. Any healthy card makes more, even at its power limit.
  double least_share;
};

/// Two additions and an fma.
inline constexpr double operations_per_cell = 3;
/// At arity 2: 79 fifth powers of 304, 63 matrices of 93, and 55 rescalings of 78.
inline constexpr double products_per_hash = 79 * 304 + 63 * 93 + 55 * 78;

inline constexpr std::array trials{
    Trial{"axpby", "gbytes_per_second", "GB/s",
          [](const DeviceInfo& gpu) { return gpu.peak_gbytes_per_second; }, 0.7},
    Trial{
        "Jacobi", "gcells_per_second", "GCell/s",
        [](const DeviceInfo& gpu) { return gpu.peak_fmas_per_second / operations_per_cell / 1e9; },
        0.27},
    Trial{"Poseidon", "mhashes_per_second", "Mhash/s",
          [](const DeviceInfo& gpu) {
            return gpu.peak_products_per_second / products_per_hash / 1e6;
          },
          0.55}};

template <class T>
using PerTrial = std::array<T, trials.size()>;

/// All that was measured of one rank.
struct RankFigures {
  PerTrial<Figure> loads;
  /// The link to the next rank, in GB/s each way.
  Figure link;
  /// NVML's bits, or -1 if there is no reading.
  std::int64_t throttle_reasons = -1;
};

/// Link r joins rank r to the next. A periodic grid also joins the last to the first.
constexpr int link_count(int ranks) { return ranks > 2 ? ranks : ranks - 1; }

}  // namespace halogrid::health
