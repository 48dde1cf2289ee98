#pragma once

#include <atomic>

#include "runtime/threads.hpp"
#include "task/checksum.hpp"

// For heavy arithmetic on the entries of a list. `work(i)` does that of one, and returns a word for
// a checksum.

namespace halogrid {

/// How a GPU runs a type of work. That may name its own as `shape`.
struct ListShape {
  int block_threads = 128;
  /// How many blocks must fit a multiprocessor, which limits their registers; or 0.
  int resident_blocks = 0;
  /// Whether the work may go on to the end of the last block, which saves registers.
  bool padded = false;
};

namespace cuda {
/// Defined in list_work.cuh.
template <class Work>
void run_on_list(const Device& device, const Work& work, Index count, const Checksum& sum);
}  // namespace cuda

/// Queues the work on the main stream.
template <class Work>
void run_on_list(const Device& device, const Work& work, Index count, const Checksum& sum) {
  if (count == 0) return;
  if constexpr (with_cuda) {
    if (device.info().is_gpu) return cuda::run_on_list(device, work, count, sum);
  }
  const auto run_share = [&](Range share) {
    std::uint64_t part = 0;
    for (Index i = share.begin; i < share.end; ++i) part += work(i);
    std::atomic_ref(*sum.slots()) += part;
  };
  constexpr Index least_share = 16;
  share_out(count, device.info().units, run_share, least_share);
}

}  // namespace halogrid
