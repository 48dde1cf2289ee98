#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "runtime/index.hpp"

namespace halogrid::report {

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

inline constexpr Colour obstacle_colour{200, 200, 200};
inline constexpr Colour not_finite_colour{255, 42, 109};

/// A map on which equal steps from 0 to 1 look equal, in print and to the colour-blind too.
Colour viridis(double share);

Colour mix(Colour from, Colour to, double share);

/// As CSS writes it.
std::string to_hex(Colour colour);

/// A `data:` address that holds a PNG. The top row comes first.
std::string png_address(std::span<const Colour> pixels, Index width);

}  // namespace halogrid::report
