#include <algorithm>

#include "grid/transport.hpp"

namespace halogrid {
namespace {

/// Messages travel a piece at a time, which bounds a GPU rank's host memory and MPI's counts.
constexpr Index piece_bytes = Index{4} << 20;

class MpiChannel final : public Channel {
 public:
  MpiChannel(const Communicator& world, Device& device, Watchdog& watchdog,
             const Messages& messages)
      : world_(world), device_(device), watchdog_(watchdog) {
    for (const Message& message : messages.receives) add(message, false);
    for (const Message& message : messages.sends) add(message, true);
  }

  void exchange(Stream stream) override {
    for (const std::vector<Piece>& round : rounds_) {
      const Watchdog::Guard guard(watchdog_, "a halo exchange over MPI");
      for (const Piece& piece : round) {
        if (piece.outgoing && piece.host != piece.data)
          device_.copy({.to = piece.host, .from = piece.data, .bytes = piece.bytes}, stream);
      }
      // This also waits until the last round's copies have left the receive buffers.
      device_.synchronize(stream);
      transfer(round);
      for (const Piece& piece : round) {
        if (!piece.outgoing && piece.host != piece.data)
          device_.copy({.to = piece.data, .from = piece.host, .bytes = piece.bytes}, stream);
      }
    }
  }

 private:
  struct Piece {
    int peer;
    bool outgoing;
    std::byte* data;
    /// Where MPI finds it: on a CPU, `data` itself.
    std::byte* host;
    Index bytes;
  };

  void add(const Message& message, bool outgoing) {
    std::byte* staging = nullptr;
    if (device_.info().is_gpu) {
      staging =
          staging_.emplace_back(device_, std::min(message.bytes, piece_bytes), Memory::host).data();
    }
    for (Index done = 0; done < message.bytes; done += piece_bytes) {
      const auto round = static_cast<std::size_t>(done / piece_bytes);
      if (round == rounds_.size()) rounds_.emplace_back();
      std::byte* data = static_cast<std::byte*>(message.data) + done;
      rounds_[round].push_back({message.peer, outgoing, data, staging != nullptr ? staging : data,
                                std::min(piece_bytes, message.bytes - done)});
    }
  }

  void transfer(const std::vector<Piece>& round) {
    requests_.clear();
    for (const Piece& piece : round) {
      const auto count = static_cast<int>(piece.bytes);
      MPI_Request* request = &requests_.emplace_back();
      if (piece.outgoing) {
        check_mpi(MPI_Isend(piece.host, count, MPI_BYTE, piece.peer, 0, world_.handle(), request),
                  "MPI_Isend");
      } else {
        check_mpi(MPI_Irecv(piece.host, count, MPI_BYTE, piece.peer, 0, world_.handle(), request),
                  "MPI_Irecv");
      }
    }
    check_mpi(
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE),
        "MPI_Waitall");
  }

  const Communicator& world_;
  Device& device_;
  Watchdog& watchdog_;
  std::vector<Buffer<std::byte>> staging_;
  /// Round r has piece r of every message that is long enough.
  std::vector<std::vector<Piece>> rounds_;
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
