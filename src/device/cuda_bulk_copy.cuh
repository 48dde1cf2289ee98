#pragma once

#include <cstdint>

#include <cuda_runtime_api.h>

// From compute capability 9.0 on, one thread can have a run of whole packets copied between global
// and shared memory. Before CUDA 12.8 a load must address the whole cluster, which is a call into
// the driver on some GPUs. Those toolkits also lack libcu++'s wrappers.

namespace halogrid::cuda {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
inline constexpr bool has_bulk_copies = true;
#else
inline constexpr bool has_bulk_copies = false;
#endif

__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// True in one lane. Unlike a test of the lane's number, it lets the compiler use uniform
/// registers for what follows.
__device__ inline bool is_elected_lane() {
  unsigned elected = 0;  // NOLINT(misc-const-correctness): the assembly writes it
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
               : "=r"(elected));
  return elected != 0;
}

/// Lets later bulk copies see what the thread has written to shared memory.
__device__ inline void publish_to_bulk_copies() {
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
}

/// A word in shared memory that counts the bytes of one group of loads after another.
class Arrival {
 public:
  __device__ void initialise() {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(address()) : "memory");
  }

  /// Opens the next group.
  __device__ void expect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(address()), "r"(bytes)
                 : "memory");
  }

  __device__ void load(void* shared, const void* global, int bytes) {
    asm volatile(
        "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(shared_address(shared)), "l"(global), "r"(bytes), "r"(address())
        : "memory");
  }

  /// Groups count from 0. This must be the open one, or the last that has arrived.
  __device__ void wait(unsigned group) const {
    for (unsigned arrived = 0; arrived == 0;) {  // NOLINT(bugprone-infinite-loop): as above
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
          "selp.u32 %0, 1, 0, p; }"
          : "=r"(arrived)
          : "r"(address()), "r"(group % 2)
          : "memory");
    }
  }

 private:
  [[nodiscard]] __device__ unsigned address() const { return shared_address(&state_); }

  std::uint64_t state_;
};

__device__ inline void bulk_store(void* global, const void* shared, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
               :
               : "l"(global), "r"(shared_address(shared)), "r"(bytes)
               : "memory");
}

__device__ inline void commit_bulk_stores() {
  asm volatile("cp.async.bulk.commit_group;" : : : "memory");
}

/// Waits until the thread's committed stores have read their shared memory.
__device__ inline void await_bulk_stores() {
  asm volatile("cp.async.bulk.wait_group.read 0;" : : : "memory");
}

}  // namespace halogrid::cuda
