#include "task/checksum.hpp"

#include <numeric>
#include <utility>

namespace halogrid {

Checksum::Checksum(Device& device)
    : device_(device), slots_(device, slot_count), copy_(device, slot_count, Memory::host) {}

std::uint64_t Checksum::take() {
  queue_copy(device_, copy_.data(), slots(), slot_count);
  device_.synchronize(Stream::main);
  const std::uint64_t total = std::reduce(copy_.data(), copy_.data() + slot_count);
  return total - std::exchange(taken_, total);
}

}  // namespace halogrid
