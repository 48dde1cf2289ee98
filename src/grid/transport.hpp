#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/placement.hpp"
#include "runtime/communicator.hpp"
#include "runtime/watchdog.hpp"

namespace halogrid {

/// Device memory that goes to or comes from another rank.
struct Message {
  int peer = 0;
  void* data = nullptr;
  Index bytes = 0;
};

/// Two ranks list the messages between them in the same order.
struct Messages {
  /// The start of the allocation that holds all that is received.
  void* allocation = nullptr;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

/// Moves the same messages again and again.
class Channel {
 public:
  Channel() = default;
  virtual ~Channel() = default;
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// Sends after the work now queued on `stream`; later work on it sees what was received.
  /// It may block until the peers call it too, so queue the work that it should overlap first.
  virtual void exchange(Stream stream) = 0;
};

class Transport {
 public:
  Transport() = default;
  virtual ~Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  /// Collective. The channel must not outlive the transport or the messages' memory.
  [[nodiscard]] virtual std::unique_ptr<Channel> connect(Messages messages) = 0;

  /// The multiprocessors that an exchange needs for itself.
  [[nodiscard]] virtual int units() const = 0;
};

/// Stages through host memory, so any MPI will do.
std::unique_ptr<Transport> make_mpi_transport(const Communicator& world, Device& device,
                                              Watchdog& watchdog);

// The rest is defined only `with_cuda`.

/// NCCL starts with the first channel, since that takes a while.
std::unique_ptr<Transport> make_nccl_transport(const Communicator& world,
                                               const Placement& placement, Watchdog& watchdog);

/// Collective. Writes into the neighbours' GPU memory within a host, and uses NCCL between hosts.
/// Throws an AgreedError if the GPUs cannot reach each other. `placement` must outlive it.
std::unique_ptr<Transport> make_peer_transport(const Communicator& world,
                                               const Placement& placement, Watchdog& watchdog);

std::string nccl_version();

}  // namespace halogrid
