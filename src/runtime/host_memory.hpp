#pragma once

#include "runtime/index.hpp"

namespace halogrid {

/// What a rank may allocate if all on its node take as much, within the limits of its cgroups and
/// its address space.
Index available_host_share(int ranks_on_node);

}  // namespace halogrid
