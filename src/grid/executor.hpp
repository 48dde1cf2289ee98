#pragma once

#include "device/device.hpp"
#include "grid/partition.hpp"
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

  /// Collective. Null if this rank has no messages.
  [[nodiscard]] std::unique_ptr<Channel> connect(Messages messages) const {
    const bool takes_part = !messages.sends.empty() || !messages.receives.empty();
    // A single rank need not start the transport.
    if (world.size() == 1 && !takes_part) return nullptr;
    std::unique_ptr<Channel> channel = transport.connect(std::move(messages));
    return takes_part ? std::move(channel) : nullptr;
  }

  /// Collective. Keeps a rank with little to do from running ahead and then past its deadline.
  void meet_at_mark() const {
    const Watchdog::Guard guard(watchdog, "the device, or another rank");
    device.wait_for_mark();
    world.barrier();
  }

  /// Waits for all queued work, which may depend on other ranks.
  void synchronize() const {
    const Watchdog::Guard guard(watchdog, "the device, or a neighbour's halo");
    device.synchronize(Stream::halo);
    device.synchronize(Stream::main);
  }
};

/// This rank's part of a grid whose rows are split evenly, with the thinnest halo.
inline Subgrid even_subgrid(const Executor& executor, const GridShape& shape) {
  return {.shape = shape,
          .partition = RowPartition::even(shape.ny, executor.world.size()),
          .rank = executor.world.rank()};
}

}  // namespace halogrid
