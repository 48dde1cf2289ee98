#pragma once

#include "runtime/communicator.hpp"

namespace halogrid {

/// Starts MPI at the first call.
inline const Communicator& lone_rank() {
  static const MpiSession session;
  static const Communicator world(MPI_COMM_SELF);
  return world;
}

}  // namespace halogrid
