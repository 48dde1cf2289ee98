#pragma once

#include "io/element_array.hpp"
#include "runtime/communicator.hpp"

namespace halogrid::app {

/// Collective. Throws an AgreedError if one of a rank's `own` elements is not below the prime.
void check_elements(const Communicator& world, const ElementArray& array, Range own,
                    const Uint256& prime, std::string_view field);

}  // namespace halogrid::app
