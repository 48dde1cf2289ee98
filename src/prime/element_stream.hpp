#pragma once

#include <functional>
#include <span>

#include "prime/uint256.hpp"
#include "runtime/index.hpp"

// How long lists of field elements pass, piece by piece, between a file and host memory. `first`
// is the position of a piece in the whole list.

namespace halogrid {

using ElementSource = std::function<void(Index first, std::span<Uint256> piece)>;
using ElementSink = std::function<void(Index first, std::span<const Uint256> piece)>;

}  // namespace halogrid
