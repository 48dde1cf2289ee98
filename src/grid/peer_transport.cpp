#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "device/cuda_calls.hpp"
#include "device/cuda_device.hpp"
#include "grid/handshake.hpp"
#include "grid/peer_access.hpp"
#include "grid/transport.hpp"

namespace halogrid {
namespace {

using Mapping = std::unique_ptr<void, cudaError_t (*)(void*)>;

cudaIpcMemHandle_t share(void* allocation) {
  cudaIpcMemHandle_t handle{};
  cuda::check(cudaIpcGetMemHandle(&handle, allocation), "cudaIpcGetMemHandle");
  return handle;
}

/// Other processes cannot map memory that has spilled to the host.
bool has_spilled(const void* allocation) {
  if (allocation == nullptr) return false;
  cudaPointerAttributes attributes{};
  cuda::check(cudaPointerGetAttributes(&attributes, allocation), "cudaPointerGetAttributes");
  return attributes.type == cudaMemoryTypeHost;
}

/// Where one message is to be written, as its receiver tells its sender.
struct Invitation {
  cudaIpcMemHandle_t field;
  Index offset;
  cudaIpcMemHandle_t counters;
  Index counter;
};

/// Adds an empty message for each peer that `others` has and `messages` lacks.
void match_peers(std::vector<Message>& messages, const std::vector<Message>& others, void* memory) {
  for (const Message& other : others) {
    if (std::ranges::count(messages, other.peer, &Message::peer) == 0)
      messages.push_back({.peer = other.peer, .data = memory, .bytes = 0});
  }
}

/// Writes into the memory of peers on this host. Each peer must both send and receive.
class PeerChannel final : public Channel {
 public:
  PeerChannel(const Communicator& world, Device& device, Watchdog& watchdog,
              const Messages& messages, std::unique_ptr<Channel> other_hosts)
      : world_(world), device_(device), watchdog_(watchdog), other_hosts_(std::move(other_hosts)) {
    for (const Message& message : messages.receives)
      peers_.try_emplace(message.peer, Peer{.counter = std::ssize(peers_)});
    counters_ = Buffer<std::uint64_t>(device, std::ssize(peers_));
    handshakes_ = Buffer<cuda::Handshake>(device, std::ssize(peers_), Memory::host);

    const std::vector<Invitation> invitations = trade_invitations(messages);
    for (std::size_t i = 0; i < invitations.size(); ++i) {
      const Invitation& invitation = invitations[i];
      const Message& message = messages.sends[i];
      Peer& peer = peers_.at(message.peer);
      if (peer.field == nullptr) {
        peer.field = map(invitation.field);
        handshakes_.data()[peer.counter] = {
            .ours = counters_.data() + peer.counter,
            .theirs = static_cast<std::uint64_t*>(map(invitation.counters)) + invitation.counter};
      }
      copies_.push_back({.to = static_cast<std::byte*>(peer.field) + invitation.offset,
                         .from = message.data,
                         .bytes = message.bytes});
    }
  }

  /// Memory may be freed only when no peer has it mapped any more.
  ~PeerChannel() override {  // NOLINT(bugprone-exception-escape): a failure here ends the job
    {
      const Watchdog::Guard guard(watchdog_, "a halo exchange with a peer GPU");
      device_.synchronize(Stream::halo);
      device_.synchronize(Stream::main);
    }
    mappings_.clear();
    for (const auto& [rank, peer] : peers_) {
      check_mpi(MPI_Sendrecv(nullptr, 0, MPI_BYTE, rank, 0, nullptr, 0, MPI_BYTE, rank, 0,
                             world_.handle(), MPI_STATUS_IGNORE),
                "MPI_Sendrecv");
    }
  }

  void exchange(Stream stream) override {
    if (!peers_.empty()) {
      const Watchdog::Guard guard(watchdog_, "a halo exchange with a peer GPU");
      // First that the peers no longer read their old halos, then that they have written ours.
      meet(stream);
      device_.copy_within(copies_, stream);
      meet(stream);
    }
    if (other_hosts_) other_hosts_->exchange(stream);
  }

 private:
  struct Peer {
    Index counter = 0;
    void* field = nullptr;
  };

  /// Returns an invitation for each of the sends.
  [[nodiscard]] std::vector<Invitation> trade_invitations(const Messages& messages) const {
    std::vector<Invitation> ours(messages.receives.size());
    std::vector<Invitation> theirs(messages.sends.size());
    std::vector<MPI_Request> requests;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      const Message& message = messages.receives[i];
      ours[i] = {.field = share(messages.allocation),
                 .offset = static_cast<std::byte*>(message.data) -
                           static_cast<std::byte*>(messages.allocation),
                 .counters = share(counters_.data()),
                 .counter = peers_.at(message.peer).counter};
      check_mpi(MPI_Isend(&ours[i], sizeof(Invitation), MPI_BYTE, message.peer, 0, world_.handle(),
                          &requests.emplace_back()),
                "MPI_Isend");
    }
    for (std::size_t i = 0; i < theirs.size(); ++i) {
      check_mpi(MPI_Irecv(&theirs[i], sizeof(Invitation), MPI_BYTE, messages.sends[i].peer, 0,
                          world_.handle(), &requests.emplace_back()),
                "MPI_Irecv");
    }
    check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
              "MPI_Waitall");
    return theirs;
  }

  void* map(const cudaIpcMemHandle_t& handle) {
    void* memory = nullptr;
    cuda::check(cudaIpcOpenMemHandle(&memory, handle, cudaIpcMemLazyEnablePeerAccess),
                "mapping a neighbour's GPU memory for --transport peer");
    return mappings_.emplace_back(memory, cudaIpcCloseMemHandle).get();
  }

  void meet(Stream stream) {
    cuda::meet_peers(handshakes_.data(), static_cast<int>(peers_.size()), ++meetings_,
                     cuda::native_stream(device_, stream));
  }

  const Communicator& world_;
  Device& device_;
  Watchdog& watchdog_;
  std::unique_ptr<Channel> other_hosts_;
  std::map<int, Peer> peers_;
  Buffer<std::uint64_t> counters_;
  Buffer<cuda::Handshake> handshakes_;
  std::vector<Mapping> mappings_;
  std::vector<Copy> copies_;
  std::uint64_t meetings_ = 0;
};

class PeerTransport final : public Transport {
 public:
  PeerTransport(const Communicator& world, const Placement& placement, Watchdog& watchdog)
      : world_(world),
        placement_(placement),
        watchdog_(watchdog),
        nccl_(make_nccl_transport(world, placement, watchdog)) {
    agree(world, [&] {
      check_peer_access(placement.ranks, world.rank(), cuda::visible_gpus(), [](int from, int to) {
        int reaches = 0;
        cuda::check(cudaDeviceCanAccessPeer(&reaches, from, to), "cudaDeviceCanAccessPeer");
        return reaches != 0;
      });
    });
  }

  std::unique_ptr<Channel> connect(Messages messages) override {
    if (world_.any(has_spilled(messages.allocation))) return nccl_->connect(std::move(messages));
    Messages far{.allocation = messages.allocation,
                 .sends = take_far(messages.sends),
                 .receives = take_far(messages.receives)};
    match_peers(messages.sends, messages.receives, messages.allocation);
    match_peers(messages.receives, messages.sends, messages.allocation);
    const bool has_far = !far.sends.empty() || !far.receives.empty();
    std::unique_ptr<Channel> other_hosts;
    if (world_.any(has_far)) other_hosts = nccl_->connect(std::move(far));
    return std::make_unique<PeerChannel>(world_, *placement_.device, watchdog_, messages,
                                         has_far ? std::move(other_hosts) : nullptr);
  }

  [[nodiscard]] int units() const override { return nccl_->units(); }

 private:
  /// Removes the messages that need NCCL. A process cannot map its own memory.
  std::vector<Message> take_far(std::vector<Message>& messages) const {
    const auto host = [&](int rank) {
      return placement_.ranks.at(static_cast<std::size_t>(rank)).host;
    };
    const auto is_far = [&](const Message& message) {
      return message.peer == world_.rank() || host(message.peer) != host(world_.rank());
    };
    std::vector<Message> far;
    std::ranges::copy_if(messages, std::back_inserter(far), is_far);
    std::erase_if(messages, is_far);
    return far;
  }

  const Communicator& world_;
  const Placement& placement_;
  Watchdog& watchdog_;
  std::unique_ptr<Transport> nccl_;
};

}  // namespace

std::unique_ptr<Transport> make_peer_transport(const Communicator& world,
                                               const Placement& placement, Watchdog& watchdog) {
  return std::make_unique<PeerTransport>(world, placement, watchdog);
}

}  // namespace halogrid
