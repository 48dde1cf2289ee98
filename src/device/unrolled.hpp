#pragma once

#include "device/host_device.hpp"

namespace halogrid {

/// Calls `visit(i)` for i from `First` to `Last`, with no loop, so that i is a constant and the
/// arrays that it indexes stay in registers.
template <int First, int Last, class Visit>
HALOGRID_HOST_DEVICE void unrolled(const Visit& visit) {
  visit(First);
  if constexpr (First < Last) unrolled<First + 1, Last>(visit);
}

/// The same over a square of offsets: `visit(dy, dx)`.
template <int First, int Last, class Visit>
HALOGRID_HOST_DEVICE void unrolled_square(const Visit& visit) {
  unrolled<First, Last>([&](int dy) { unrolled<First, Last>([&](int dx) { visit(dy, dx); }); });
}

}  // namespace halogrid
