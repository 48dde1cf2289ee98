#include <utility>

#include "grid/transport.hpp"

namespace halogrid {
namespace {

class MpiChannel final : public Channel {
 public:
  MpiChannel(const Communicator& world, Device& device, Watchdog& watchdog,
             const Messages& messages)
      : world_(world),
        device_(device),
        watchdog_(watchdog),
        sends_(stage(messages.sends)),
        receives_(stage(messages.receives)) {}

  void exchange(Stream stream) override {
    const Watchdog::Guard guard(watchdog_, "a halo exchange over MPI");
    for (const auto& [message, host] : sends_) {
      device_.copy({.to = host.data(), .from = message.data, .bytes = message.bytes}, stream);
    }
    // This also waits until the last exchange's copies have left the receive buffers.
    device_.synchronize(stream);

    requests_.clear();
    post(receives_, MPI_Irecv, "MPI_Irecv");
    post(sends_, MPI_Isend, "MPI_Isend");
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");

    for (const auto& [message, host] : receives_) {
      device_.copy({.to = message.data, .from = host.data(), .bytes = message.bytes}, stream);
    }
  }

 private:
  struct Staged {
    Message message;
    Buffer<std::byte> host;
  };

  std::vector<Staged> stage(const std::vector<Message>& messages) {
    std::vector<Staged> staged;
    staged.reserve(messages.size());
    for (const Message& message : messages) {
      staged.push_back({message, Buffer<std::byte>(device_, message.bytes, Memory::host)});
    }
    return staged;
  }

  template <class Start>
  void post(const std::vector<Staged>& staged, Start start, const char* call) {
    // MPI counts in int.
    constexpr Index piece = Index{1} << 30;
    for (const auto& [message, host] : staged) {
      for (Index done = 0; done < message.bytes; done += piece) {
        check_mpi(start(host.data() + done, static_cast<int>(std::min(piece, message.bytes - done)),
                        MPI_BYTE, message.peer, 0, world_.handle(), &requests_.emplace_back()),
                  call);
      }
    }
  }

  const Communicator& world_;
  Device& device_;
  Watchdog& watchdog_;
  std::vector<Staged> sends_;
  std::vector<Staged> receives_;
  std::vector<MPI_Request> requests_;
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(const Communicator& world, Device& device, Watchdog& watchdog)
      : world_(world), device_(device), watchdog_(watchdog) {}

  std::unique_ptr<Channel> connect(Messages messages) override {
    return std::make_unique<MpiChannel>(world_, device_, watchdog_, messages);
  }

  [[nodiscard]] int units() const override { return 0; }

 private:
  const Communicator& world_;
  Device& device_;
  Watchdog& watchdog_;
};

}  // namespace

std::unique_ptr<Transport> make_mpi_transport(const Communicator& world, Device& device,
                                              Watchdog& watchdog) {
  return std::make_unique<MpiTransport>(world, device, watchdog);
}

}  // namespace halogrid
