#include "device/cpu_device.hpp"

#include <cstdlib>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

#include "device/vectorised.hpp"
#include "runtime/errors.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::cpu {
namespace {

/// `part` counts bytes as if the rows had no gaps.
void copy_part(const Copy& copy, Range part) {
  for (Index row = part.begin / copy.bytes; row * copy.bytes < part.end; ++row) {
    const Range bytes = part.shifted(-row * copy.bytes).within({0, copy.bytes});
    std::memcpy(static_cast<std::byte*>(copy.to) + row * copy.to_pitch + bytes.begin,
                static_cast<const std::byte*>(copy.from) + row * copy.from_pitch + bytes.begin,
                static_cast<std::size_t>(bytes.size()));
  }
}

class CpuEvent final : public Event {
 public:
  void record(Stream /*stream*/) override { time_ = std::chrono::steady_clock::now(); }
  void wait() override {}
  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    return Seconds(time_ - dynamic_cast<const CpuEvent&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(int threads, int ranks_on_node) : ranks_on_node_(ranks_on_node) {
    info_.name = "CPU";
    info_.units = info_.host_threads = threads;
    info_.memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    info_.cache_bytes =
        std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  void copy(const Copy& copy, Stream /*stream*/) override {
    if (copy.bytes == 0) return;
    constexpr Index least_share = Index{128} << 10;
    const Index total = copy.rows * copy.bytes;
    // All threads or one: a team of another size makes OpenMP end and start threads.
    if (total < info_.units * least_share) {
      copy_part(copy, {0, total});
    } else {
      in_parallel(info_.units, total, [&](Range share) { copy_part(copy, share); });
    }
  }

  void copy_within(std::span<const Copy> copies, Stream stream) override {
    for (const Copy& one : copies) copy(one, stream);
  }

  void order(Stream /*awaited*/, Stream /*waiter*/) override {}
  void mark() override {}
  void wait_for_mark() override {}
  void synchronize(Stream /*stream*/) override {}

  [[nodiscard]] std::unique_ptr<Event> new_event() override { return std::make_unique<CpuEvent>(); }

 private:
  [[nodiscard]] Index free_bytes() const override { return available_host_share(ranks_on_node_); }

  void* acquire(Index bytes, Memory /*memory*/) override {
    constexpr Index huge_page = Index{2} << 20;
    const Index alignment = bytes >= huge_page ? huge_page : 256;
    const auto size = static_cast<std::size_t>(round_up(bytes, alignment));
    auto* data =
        static_cast<std::byte*>(std::aligned_alloc(static_cast<std::size_t>(alignment), size));
    if (data == nullptr) throw RunError("out of memory while allocating {}", format_bytes(bytes));
    // Only advice: a system without huge pages refuses it, and nothing is lost.
    if (alignment == huge_page) static_cast<void>(madvise(data, size, MADV_HUGEPAGE));

    // Each page goes to the NUMA domain of the thread that touches it first.
    in_parallel(info_.units, bytes, [data](Range share) {
      std::memset(data + share.begin, 0, static_cast<std::size_t>(share.size()));
    });
    return data;
  }

  void release(void* data, Memory /*memory*/) noexcept override { std::free(data); }

  DeviceInfo info_;
  int ranks_on_node_;
};

}  // namespace

std::unique_ptr<Device> open_device(int threads, int ranks_on_node) {
  return std::make_unique<CpuDevice>(threads, ranks_on_node);
}

}  // namespace halogrid::cpu
