#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "device/host_device.hpp"
#include "sweep/kernel.hpp"

namespace halogrid {

/// Adds 1 and the four neighbours to a cell, wrapping at 2^32.
struct StencilRule {
  using Value = std::uint32_t;
  static constexpr int field_count = 0;
  static constexpr int operations = 3;

  HALOGRID_HOST_DEVICE static Value from_pair_sums(Value north_east, Value south_west,
                                                   Value center) {
    return center + north_east + south_west + 1;
  }

  HALOGRID_HOST_DEVICE Value operator()(const Neighbourhood<Value>& x,
                                        const std::array<Value, 0>& /*fields*/) const {
    return from_pair_sums(x.north + x.east, x.south + x.west, x.center);
  }
};

namespace cuda {
std::unique_ptr<SweepKernel<StencilRule::Value>> stencil_kernel(const Device& device);
}

}  // namespace halogrid
