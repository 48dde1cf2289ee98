#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "runtime/index.hpp"

namespace halogrid::cuda {

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffffU;

__device__ inline Index global_thread() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline int lane_id() { return static_cast<int>(threadIdx.x % warp_size); }

/// The shuffle tells the compiler that all lanes agree, so that it uses uniform registers.
__device__ inline int warp_id() {
  return __shfl_sync(all_lanes, static_cast<int>(threadIdx.x / warp_size), 0);
}

__device__ inline void add_atomically(std::uint64_t& word, std::uint64_t amount) {
  atomicAdd(reinterpret_cast<unsigned long long*>(&word), amount);
}

/// `Range::contains` in 32 bits, at a third of the instructions.
__device__ inline bool holds(Range range, int i) {
  return static_cast<int>(range.begin) <= i && i < static_cast<int>(range.end);
}

template <int Bits>
inline constexpr unsigned full_mask = (1U << Bits) - 1;

__device__ inline bool has_bit(unsigned mask, int bit) { return (mask & (1U << bit)) != 0; }

/// Bit i says whether `range` holds `first + i`.
template <int Bits>
__device__ unsigned mask_of(Range range, int first) {
  unsigned mask = 0;
#pragma unroll
  for (int i = 0; i < Bits; ++i) mask |= holds(range, first + i) ? 1U << i : 0U;
  return mask;
}

/// The most that one thread moves with one instruction.
inline constexpr int packet_bytes = 16;

template <class T>
struct alignas(packet_bytes) Packet {
  static constexpr int size = packet_bytes / sizeof(T);
  std::array<T, size> values;
};

/// Where the packet that holds element `i` starts.
template <class T, class Integer>
constexpr Integer packet_start(Integer i) {
  return i & -Packet<T>::size;
}

/// The block's dynamic shared memory.
template <class T>
__device__ Packet<T>* shared_packets() {
  extern __shared__ uint4 shared_memory[];  // NOLINT(modernize-avoid-c-arrays)
  return reinterpret_cast<Packet<T>*>(shared_memory);
}

/// Whether the packet that starts at `first` has an element in `range`.
template <class T>
__device__ bool touches(Range range, int first) {
  return first + Packet<T>::size > static_cast<int>(range.begin) &&
         first < static_cast<int>(range.end);
}

/// The elements of the packets `get(0)`, `get(1)`, ...
template <class T, int Packets, class Get>
__device__ __forceinline__ auto unpack(Get get) {
  std::array<T, std::size_t{Packets} * Packet<T>::size> values;
#pragma unroll
  for (int p = 0; p < Packets; ++p) {
    const Packet<T> packet = get(p);
#pragma unroll
    for (int j = 0; j < Packet<T>::size; ++j) values[p * Packet<T>::size + j] = packet.values[j];
  }
  return values;
}

/// Calls `put(p, packet)` for each packet of `values`.
template <class T, std::size_t Size, class Put>
__device__ __forceinline__ void pack(const std::array<T, Size>& values, Put put) {
#pragma unroll
  for (int p = 0; p < static_cast<int>(Size) / Packet<T>::size; ++p) {
    Packet<T> packet;
#pragma unroll
    for (int j = 0; j < Packet<T>::size; ++j) packet.values[j] = values[p * Packet<T>::size + j];
    put(p, packet);
  }
}

template <class T>
__device__ Packet<T> to_packet(uint4 bits) {
  Packet<T> packet;
  std::memcpy(&packet, &bits, sizeof(packet));
  return packet;
}

/// Goes to the L2 cache every time, past the registers and the multiprocessor's own cache.
__device__ inline uint4 load_from_l2(const void* source) {
  uint4 bits;
  asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
               : "l"(source)
               : "memory");
  return bits;
}

/// For memory that no thread of the kernel writes, so that the load may move past stores.
template <class T>
__device__ Packet<T> load_constant(const Packet<T>* source) {
  return to_packet<T>(__ldg(reinterpret_cast<const uint4*>(source)));
}

/// Says that the target is global memory, so that loads from shared memory may move past it.
template <class T>
__device__ void store_packet(Packet<T>* target, const Packet<T>& packet) {
  __builtin_assume(__isGlobal(target));
  *target = packet;
}

/// Stores no more than the first `count` elements.
template <class T>
__device__ void store_front(Packet<T>* target, const Packet<T>& packet, int count) {
  if (count >= Packet<T>::size) {
    store_packet(target, packet);
    return;
  }
#pragma unroll
  for (int j = 0; j < Packet<T>::size - 1; ++j) {
    if (j < count) target->values[j] = packet.values[j];
  }
}

}  // namespace halogrid::cuda
