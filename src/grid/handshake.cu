#include <cuda/atomic>

#include "device/cuda_launch.cuh"
#include "grid/handshake.hpp"

namespace halogrid::cuda {
namespace {

__global__ void meet_kernel(const Handshake* peers, std::uint64_t number) {
  using Counter = ::cuda::atomic_ref<std::uint64_t, ::cuda::thread_scope_system>;
  const Handshake peer = peers[threadIdx.x];
  Counter(*peer.theirs).store(number, ::cuda::memory_order_release);
  while (Counter(*peer.ours).load(::cuda::memory_order_acquire) < number) {
  }
}

}  // namespace

void meet_peers(const Handshake* peers, int count, std::uint64_t number, cudaStream_t stream) {
  launch(meet_kernel, {.blocks = 1, .threads = count, .stream = stream}, peers, number);
}

}  // namespace halogrid::cuda
