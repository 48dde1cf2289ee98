#include <cstdlib>
#include <utility>

#include <nccl.h>

#include "device/cuda_calls.hpp"
#include "grid/transport.hpp"
#include "runtime/system_call.hpp"
#include "runtime/topology.hpp"

namespace halogrid {
namespace {

/// Halos are small, so a few blocks carry them, and the sweeps keep the rest of the GPU.
constexpr int nccl_blocks = 8;

void check_nccl(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  throw RunError("{} failed: {} {}", call, ncclGetErrorString(status), ncclGetLastError(nullptr));
}

class NcclChannel final : public Channel {
 public:
  NcclChannel(ncclComm_t ranks, Device& device, Watchdog& watchdog, Messages messages)
      : ranks_(ranks), device_(device), watchdog_(watchdog), messages_(std::move(messages)) {}

  void exchange(Stream stream) override {
    const Watchdog::Guard guard(watchdog_, "a halo exchange over NCCL");
    ncclResult_t earlier = ncclSuccess;
    check_nccl(ncclCommGetAsyncError(ranks_, &earlier), "ncclCommGetAsyncError");
    check_nccl(earlier, "an earlier exchange");

    cudaStream_t native = cuda::native_stream(device_, stream);
    check_nccl(ncclGroupStart(), "ncclGroupStart");
    for (const auto& [peer, data, bytes] : messages_.sends) {
      check_nccl(ncclSend(data, static_cast<std::size_t>(bytes), ncclChar, peer, ranks_, native),
                 "ncclSend");
    }
    for (const auto& [peer, data, bytes] : messages_.receives) {
      check_nccl(ncclRecv(data, static_cast<std::size_t>(bytes), ncclChar, peer, ranks_, native),
                 "ncclRecv");
    }
    check_nccl(ncclGroupEnd(), "ncclGroupEnd");
  }

 private:
  ncclComm_t ranks_;
  Device& device_;
  Watchdog& watchdog_;
  Messages messages_;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(const Communicator& world, Device& device, Watchdog& watchdog, bool shares_gpus)
      : world_(world), device_(device), watchdog_(watchdog), shares_gpus_(shares_gpus) {}

  ~NcclTransport() override {
    const Watchdog::Guard guard(watchdog_, "NCCL to shut down");
    ranks_.reset();
  }

  std::unique_ptr<Channel> connect(Messages messages) override {
    if (!ranks_) start();
    return std::make_unique<NcclChannel>(ranks_.get(), device_, watchdog_, std::move(messages));
  }

  [[nodiscard]] int units() const override { return nccl_blocks; }

 private:
  void start() {
    if (shares_gpus_) {
      // NCCL refuses two ranks on one GPU unless they seem to be on different hosts.
      const std::string host = fmt::format("{}-rank-{}", host_name(), world_.rank());
      check_system(setenv("NCCL_HOSTID", host.c_str(), 1), "setenv");
    }
    ncclUniqueId id{};
    if (world_.is_root()) check_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
    check_mpi(MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, world_.handle()), "MPI_Bcast");

    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.minCTAs = nccl_blocks;
    config.maxCTAs = nccl_blocks;
    // A cluster needs adjacent multiprocessors, and those that the sweeps leave free are not.
    config.cgaClusterSize = 0;
    const Watchdog::Guard guard(watchdog_, "NCCL to start");
    ncclComm_t ranks = nullptr;
    check_nccl(ncclCommInitRankConfig(&ranks, world_.size(), id, world_.rank(), &config),
               "ncclCommInitRankConfig");
    ranks_.reset(ranks);
  }

  const Communicator& world_;
  Device& device_;
  Watchdog& watchdog_;
  bool shares_gpus_;
  std::unique_ptr<ncclComm, ncclResult_t (*)(ncclComm_t)> ranks_{nullptr, ncclCommDestroy};
};

}  // namespace

std::unique_ptr<Transport> make_nccl_transport(const Communicator& world,
                                               const Placement& placement, Watchdog& watchdog) {
  return std::make_unique<NcclTransport>(world, *placement.device, watchdog, placement.shares_gpus);
}

std::string nccl_version() {
  int version = 0;
  check_nccl(ncclGetVersion(&version), "ncclGetVersion");
  return fmt::format("{}.{}.{}", version / 10000, version % 10000 / 100, version % 100);
}

}  // namespace halogrid
