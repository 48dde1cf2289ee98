#pragma once

#include "device/device.hpp"
#include "grid/transport.hpp"
#include "runtime/communicator.hpp"
#include "runtime/watchdog.hpp"

namespace halogrid {

/// What a rank needs in order to work on a grid together with the others.
struct Executor {
  const Communicator& world;
  Device& device;
  Transport& transport;
  Watchdog& watchdog;
  /// For benchmarks: rows that a rank sends to itself go through the transport too.
  bool loopback_halos = false;

  /// Waits for all queued work, which may depend on other ranks.
  void synchronize() const {
    const Watchdog::Guard guard(watchdog, "the device, or a neighbour's halo");
    device.synchronize(Stream::halo);
    device.synchronize(Stream::main);
  }
};

}  // namespace halogrid
