#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "runtime/index.hpp"

namespace halogrid {

/// Whether this build has the GPU back end. Code under `if constexpr` on it links either way.
inline constexpr bool with_cuda = HALOGRID_WITH_CUDA;

/// Work on one stream runs in order. The halo stream has priority over the others.
enum class Stream : std::uint8_t { main, halo, upload, download };

/// Kernels and the host can both reach `host` memory. `spillable` is device memory up to the limit
/// of `Device::spill_beyond`, and host memory from there.
enum class Memory : std::uint8_t { device, host, spillable };

/// `rows` runs of `bytes` bytes each, from any memory to any other.
struct Copy {
  void* to = nullptr;
  const void* from = nullptr;
  Index bytes = 0;
  Index rows = 1;
  Index to_pitch = bytes;
  Index from_pitch = bytes;
};

struct DeviceInfo {
  bool is_gpu = false;
  std::string name;
  std::string uuid;
  std::string pci_id;
  /// Among the GPUs that this rank sees.
  int ordinal = -1;
  /// A GPU's multiprocessors or a CPU rank's threads.
  int units = 1;
  /// The rank's share of its cores.
  int host_threads = 1;
  std::string compute_capability;
  Index memory_bytes = 0;
  /// A GPU's L2 or a CPU's last level.
  Index cache_bytes = 0;
  /// From the memory's clock and width; 0 if unknown.
  double peak_gbytes_per_second = 0;
  /// From the highest clock: operations in f64, and 32 x 32 bit products; 0 if unknown.
  double peak_fmas_per_second = 0;
  double peak_products_per_second = 0;
};

/// A point in the work of a stream.
class Event {
 public:
  Event() = default;
  virtual ~Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  /// Moves it behind the work now queued.
  virtual void record(Stream stream) = 0;
  virtual void wait() = 0;
  /// The device must have passed both.
  [[nodiscard]] virtual double seconds_since(const Event& earlier) const = 0;
};

struct MemoryPeaks {
  Index held_bytes = 0;
  Index spilled_bytes = 0;
};

/// A GPU, or the cores of a CPU rank. Work is queued: only `synchronize` and the waits
/// promise that it is done.
class Device {
 public:
  using Allocation = std::unique_ptr<void, std::function<void(void*)>>;

  Device() = default;
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  /// What this rank may still allocate, if the ranks that share the device each take as much.
  [[nodiscard]] Index available_bytes() const;

  /// The same, but of a GPU no more than `usual`, unless `limit_memory` has said how much to take.
  [[nodiscard]] Index allowance(Index usual) const;

  /// Lets no more than this count as available, less what is held.
  void limit_memory(Index bytes) { limit_ = bytes; }

  /// The most that a GPU holds of `spillable` memory and all other together.
  void spill_beyond(std::optional<Index> bytes) { spill_limit_ = bytes; }

  /// Zero-filled and aligned to 256 bytes. It must not outlive the device.
  [[nodiscard]] Allocation allocate(Index bytes, Memory memory);

  [[nodiscard]] Index held_bytes() const { return held_.now; }
  [[nodiscard]] Index spilled_bytes() const { return spilled_.now; }

  /// The most held at once since the last call.
  MemoryPeaks take_peaks();

  virtual void copy(const Copy& copy, Stream stream) = 0;

  /// Quicker for small copies of whole 4-byte words within the device's memory. None may read
  /// what another writes.
  virtual void copy_within(std::span<const Copy> copies, Stream stream) = 0;

  /// Later work on `waiter` starts only when the work now queued on `awaited` is done.
  virtual void order(Stream awaited, Stream waiter) = 0;

  /// Marks the work now queued on the main stream, so that more can be queued before the wait.
  virtual void mark() = 0;
  virtual void wait_for_mark() = 0;

  virtual void synchronize(Stream stream) = 0;

  [[nodiscard]] virtual std::unique_ptr<Event> new_event() = 0;

 private:
  struct Gauge {
    Index now = 0;
    Index peak = 0;
  };

  [[nodiscard]] virtual Index free_bytes() const = 0;
  /// `memory` is not `spillable`.
  virtual void* acquire(Index bytes, Memory memory) = 0;
  virtual void release(void* data, Memory memory) noexcept = 0;

  std::optional<Index> limit_;
  std::optional<Index> spill_limit_;
  Gauge held_;
  Gauge spilled_;
};

/// Of `count` values, from any memory to any other.
template <class T>
void queue_copy(Device& device, T* to, const T* from, Index count, Stream stream = Stream::main) {
  device.copy({.to = to, .from = from, .bytes = count * size_of<T>}, stream);
}

/// An array of `T`, all bits zero at first.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, Index size, Memory memory = Memory::device)
      : allocation_(device.allocate(size * size_of<T>, memory)) {}

  /// Null if the buffer is empty.
  [[nodiscard]] T* data() const { return static_cast<T*>(allocation_.get()); }

 private:
  Device::Allocation allocation_;
};

}  // namespace halogrid
