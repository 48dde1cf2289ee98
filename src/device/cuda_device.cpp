#include "device/cuda_device.hpp"

#include <array>
#include <bit>
#include <filesystem>
#include <span>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "device/cuda_calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::cuda {
namespace {

using StreamHandle = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using EventHandle = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

StreamHandle new_stream(Stream kind) {
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                     kind == Stream::halo ? highest : lowest),
        "cudaStreamCreateWithPriority");
  return {stream, cudaStreamDestroy};
}

EventHandle new_event_handle(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return {event, cudaEventDestroy};
}

class CudaEvent final : public Event {
 public:
  CudaEvent(const Device& device, unsigned flags)
      : device_(device), event_(new_event_handle(flags)) {}

  void record(Stream stream) override {
    check(cudaEventRecord(event_.get(), native_stream(device_, stream)), "cudaEventRecord");
  }

  void wait() override { check(cudaEventSynchronize(event_.get()), "cudaEventSynchronize"); }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, dynamic_cast<const CudaEvent&>(earlier).event_.get(),
                               event_.get()),
          "cudaEventElapsedTime");
    return static_cast<double>(milliseconds) / 1e3;
  }

 private:
  const Device& device_;
  EventHandle event_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(DeviceInfo info, int sharers) : info_(std::move(info)), sharers_(sharers) {}

  [[nodiscard]] cudaStream_t native(Stream stream) const {
    return streams_.at(static_cast<std::size_t>(stream)).get();
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  void copy(const Copy& copy, Stream stream) override {
    if (copy.bytes == 0 || copy.rows == 0) return;
    const auto bytes = static_cast<std::size_t>(copy.bytes);
    if (copy.rows == 1) {
      check(cudaMemcpyAsync(copy.to, copy.from, bytes, cudaMemcpyDefault, native(stream)),
            "cudaMemcpyAsync");
      return;
    }
    check(cudaMemcpy2DAsync(copy.to, static_cast<std::size_t>(copy.to_pitch), copy.from,
                            static_cast<std::size_t>(copy.from_pitch), bytes,
                            static_cast<std::size_t>(copy.rows), cudaMemcpyDefault, native(stream)),
          "cudaMemcpy2DAsync");
  }

  void copy_within(std::span<const Copy> copies, Stream stream) override {
    launch_copies(copies, native(stream));
  }

  void order(Stream awaited, Stream waiter) override {
    check(cudaEventRecord(order_.get(), native(awaited)), "cudaEventRecord");
    check(cudaStreamWaitEvent(native(waiter), order_.get()), "cudaStreamWaitEvent");
  }

  void mark() override { mark_.record(Stream::main); }
  void wait_for_mark() override { mark_.wait(); }

  void synchronize(Stream stream) override {
    check(cudaStreamSynchronize(native(stream)), "cudaStreamSynchronize");
  }

  [[nodiscard]] std::unique_ptr<Event> new_event() override {
    return std::make_unique<CudaEvent>(*this, cudaEventDefault);
  }

 private:
  [[nodiscard]] Index free_bytes() const override {
    // NCCL's buffers and the kernels' code are allocated after the question is asked.
    constexpr Index libraries_bytes = Index{512} << 20;
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return std::max<Index>(0, static_cast<Index>(free) / sharers_ - libraries_bytes);
  }

  void* acquire(Index bytes, Memory memory) override {
    const auto size = static_cast<std::size_t>(bytes);
    void* data = nullptr;
    if (memory == Memory::device) {
      check(cudaMalloc(&data, size), fmt::format("cudaMalloc of {}", format_bytes(bytes)));
    } else {
      check(cudaMallocHost(&data, size), fmt::format("cudaMallocHost of {}", format_bytes(bytes)));
    }
    check(cudaMemsetAsync(data, 0, size, native(Stream::main)), "cudaMemsetAsync");
    synchronize(Stream::main);
    return data;
  }

  void release(void* data, Memory memory) noexcept override {
    // A failure here is sticky, so the next checked call reports it.
    static_cast<void>(memory == Memory::device ? cudaFree(data) : cudaFreeHost(data));
  }

  DeviceInfo info_;
  int sharers_;
  std::array<StreamHandle, 4> streams_{new_stream(Stream::main), new_stream(Stream::halo),
                                       new_stream(Stream::upload), new_stream(Stream::download)};
  EventHandle order_ = new_event_handle(cudaEventDisableTiming);
  CudaEvent mark_{*this, cudaEventDisableTiming};
};

std::string format_uuid(const cudaUUID_t& uuid) {
  const auto bytes = std::bit_cast<std::array<unsigned char, 16>>(uuid);
  const auto group = [&](std::size_t first, std::size_t count) {
    return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(first, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", group(0, 4), group(4, 2), group(6, 2), group(8, 2),
                     group(10, 6));
}

DeviceInfo describe(int gpu) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, gpu), "cudaGetDeviceProperties");
  const double transfers_per_second = 2e3 * attribute(gpu, cudaDevAttrMemoryClockRate);
  const double unit_cycles_per_second =
      1e3 * attribute(gpu, cudaDevAttrClockRate) * properties.multiProcessorCount;
  // Per cycle and multiprocessor, by the table of throughputs in CUDA's guides. A whole product
  // takes two of its 64 multiplications.
  const double f32_fmas = properties.major == 8 && properties.minor == 0 ? 64 : 128;
  const double fmas = f32_fmas / attribute(gpu, cudaDevAttrSingleToDoublePrecisionPerfRatio);
  constexpr double products = 32;
  return {.is_gpu = true,
          .name = properties.name,
          .uuid = format_uuid(properties.uuid),
          .pci_id = fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID,
                                properties.pciBusID, properties.pciDeviceID),
          .ordinal = gpu,
          .units = properties.multiProcessorCount,
          .compute_capability = fmt::format("{}.{}", properties.major, properties.minor),
          .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
          .cache_bytes = properties.l2CacheSize,
          .peak_gbytes_per_second = transfers_per_second * properties.memoryBusWidth / 8 / 1e9,
          .peak_fmas_per_second = fmas * unit_cycles_per_second,
          .peak_products_per_second = products * unit_cycles_per_second};
}

std::string format_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// 0 if there is no driver.
int driver_version_number() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version;
}

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status != cudaSuccess) throw RunError("{} failed: {}", call, cudaGetErrorString(status));
}

cudaStream_t native_stream(const Device& device, Stream stream) {
  return dynamic_cast<const CudaDevice&>(device).native(stream);
}

int attribute(int gpu, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, gpu), "cudaDeviceGetAttribute");
  return value;
}

std::vector<DeviceInfo> visible_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return {};
  const bool no_library = status == cudaErrorStubLibrary ||
                          (status == cudaErrorInsufficientDriver && driver_version_number() == 0);
  if (no_library && !std::filesystem::exists("/dev/nvidiactl")) return {};
  if (status != cudaSuccess) {
    throw RunError("the NVIDIA driver does not work with CUDA {}: {}; --device cpu runs without it",
                   runtime_version(),
                   no_library ? "libcuda.so.1 is missing or a stub" : cudaGetErrorString(status));
  }

  std::vector<DeviceInfo> gpus;
  gpus.reserve(static_cast<std::size_t>(count));
  for (int gpu = 0; gpu < count; ++gpu) gpus.push_back(describe(gpu));
  return gpus;
}

std::unique_ptr<Device> open_device(const DeviceInfo& gpu, int sharers) {
  check(cudaSetDevice(gpu.ordinal), fmt::format("cudaSetDevice({})", gpu.ordinal));
  return std::make_unique<CudaDevice>(gpu, sharers);
}

std::string runtime_version() { return format_version(CUDART_VERSION); }
std::string driver_version() { return format_version(driver_version_number()); }

}  // namespace halogrid::cuda
