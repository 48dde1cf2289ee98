#include <gtest/gtest.h>

#include "device/cpu_device.hpp"
#include "device/cuda_device.hpp"
#include "workloads/axpby_kernels.hpp"

namespace halogrid {
namespace {

/// Runs two repetitions, spoils these elements of y and one of x, and returns the faults found.
std::uint64_t faults_found(Device& device, AxpbyKernels<float>& kernels,
                           const std::vector<Index>& spoiled) {
  constexpr Index size = 10'007;
  const Buffer<float> x(device, size, Memory::host);
  const Buffer<float> y(device, size, Memory::host);
  const Buffer<Scalars<float>> scalars(device, 2, Memory::host);
  const Buffer<Faults> faults(device, 1, Memory::host);
  const AxpbyVectors<float> vectors{
      .x = x.data(), .y = y.data(), .size = size, .first = 5, .seed = 1};
  kernels.fill(vectors);
  std::fill_n(scalars.data(), 2, Scalars<float>{0.5F, -0.75F});
  kernels.apply(vectors, {scalars.data(), 2});
  device.synchronize(Stream::main);

  for (const Index i : spoiled) y.data()[i] = std::nextafter(y.data()[i], 2.0F);
  x.data()[77] = 0;
  kernels.check(vectors, scalars.data(), 2, faults.data());
  device.synchronize(Stream::main);
  return faults.data()->wrong;
}

TEST(Axpby, TheCheckFindsSingleWrongBitsOnTheCpu) {
  const auto device = cpu::open_device(2, 1);
  EXPECT_EQ(faults_found(*device, *cpu::axpby_kernels<float>(*device), {0, 4096, 10'006}), 4);
}

TEST(Axpby, TheCheckFindsSingleWrongBitsOnTheGpu) {
  if constexpr (with_cuda) {
    if (const std::vector<DeviceInfo> gpus = cuda::visible_gpus(); !gpus.empty()) {
      const auto device = cuda::open_device(gpus.front(), 1);
      EXPECT_EQ(faults_found(*device, *cuda::axpby_kernels<float>(*device), {0, 4096, 10'006}), 4);
      return;
    }
  }
  GTEST_SKIP() << "no GPU";
}

}  // namespace
}  // namespace halogrid
