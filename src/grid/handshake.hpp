#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

namespace halogrid::cuda {

/// Two counters through which two GPUs meet. Each lies in the memory of the GPU that waits on it.
struct Handshake {
  std::uint64_t* ours;
  std::uint64_t* theirs;
};

/// Holds `stream` until every peer has queued, and reached, its own meeting of this number. What
/// either side wrote before it is then visible to the other. Numbers must rise.
void meet_peers(const Handshake* peers, int count, std::uint64_t number, cudaStream_t stream);

}  // namespace halogrid::cuda
