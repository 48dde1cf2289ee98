#include "device/device.hpp"

#include <utility>

namespace halogrid {

Device::Allocation Device::allocate(Index bytes, Memory memory) {
  if (bytes == 0) return nullptr;
  const Index counted = memory == Memory::device ? bytes : 0;
  void* data = acquire(bytes, memory);
  held_bytes_ += counted;
  peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  return {data, [this, counted, memory](void* allocation) {
            release(allocation, memory);
            held_bytes_ -= counted;
          }};
}

Index Device::take_peak_bytes() { return std::exchange(peak_bytes_, held_bytes_); }

}  // namespace halogrid
