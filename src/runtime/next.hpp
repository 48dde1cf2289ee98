#pragma once

#include <cstdint>

namespace halogrid {

/// What an observer wants of the work that it watches. A pause is for a checkpoint.
enum class Next : std::uint8_t { go_on, pause, stop };

}  // namespace halogrid
