#include "device/cpu_device.hpp"

#include <numeric>
#include <vector>

#include <gtest/gtest.h>

namespace halogrid {
namespace {

TEST(CpuDevice, CopiesRowsThatThreadsShareAndLeavesTheGaps) {
  const std::unique_ptr<Device> device = cpu::open_device(3, 1);
  constexpr Index width = 100003;
  constexpr Index from_pitch = width + 2;
  constexpr Index to_pitch = width + 5;
  for (const Index rows : {0, 1, 2, 3, 7}) {
    std::vector<int> from(static_cast<std::size_t>(rows * from_pitch));
    std::iota(from.begin(), from.end(), 1);
    std::vector to(static_cast<std::size_t>(rows * to_pitch), -1);
    std::vector expected = to;
    for (Index row = 0; row < rows; ++row)
      std::copy_n(from.begin() + row * from_pitch, width, expected.begin() + row * to_pitch);

    device->copy({.to = to.data(),
                  .from = from.data(),
                  .bytes = width * size_of<int>,
                  .rows = rows,
                  .to_pitch = to_pitch * size_of<int>,
                  .from_pitch = from_pitch * size_of<int>},
                 Stream::main);
    EXPECT_EQ(to, expected) << rows << " rows";
  }
}

}  // namespace
}  // namespace halogrid
