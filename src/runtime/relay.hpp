#pragma once

#include "runtime/communicator.hpp"

namespace halogrid {

/// Spreads one piece of news among ranks that do not meet: each tells the next.
class Relay {
 public:
  explicit Relay(const Communicator& world) : world_(world) {}

  /// Returns whether this rank knows the news, by itself or from another. It never waits.
  bool spread(bool knows);

  /// Collective. Takes in what is still on its way.
  void close();

 private:
  const Communicator& world_;
  bool told_next_ = false;
  MPI_Request telling_ = MPI_REQUEST_NULL;
};

}  // namespace halogrid
