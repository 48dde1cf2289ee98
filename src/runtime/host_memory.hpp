#pragma once

#include "runtime/index.hpp"

namespace halogrid {

/// The bytes that this job can still take on this node without swapping or being killed.
Index available_host_bytes();

/// The bytes that this process can still map under `ulimit -v`.
Index available_address_space();

}  // namespace halogrid
