#pragma once

#include <array>
#include <cstdint>

#include "runtime/index.hpp"

namespace halogrid::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

/// The most that one thread moves with one instruction.
inline constexpr int packet_bytes = 16;

template <class T>
struct alignas(packet_bytes) Packet {
  static constexpr int size = packet_bytes / sizeof(T);
  std::array<T, size> values;
};

/// Says that the target is global memory, so that loads from shared memory may move past it.
template <class T>
__device__ void store_packet(Packet<T>* target, const Packet<T>& packet) {
  __builtin_assume(__isGlobal(target));
  *target = packet;
}

__device__ inline void add_atomically(std::uint64_t& word, std::uint64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&word), amount);
}

__device__ inline Index global_thread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace halogrid::cuda
