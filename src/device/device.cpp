#include "device/device.hpp"

#include <utility>

namespace halogrid {

Index Device::available_bytes() const {
  const Index free = free_bytes();
  return limit_ ? std::clamp<Index>(*limit_ - held_.now, 0, free) : free;
}

Index Device::allowance(Index usual) const {
  return info().is_gpu && !limit_ ? std::min(available_bytes(), usual) : available_bytes();
}

Device::Allocation Device::allocate(Index bytes, Memory memory) {
  if (bytes == 0) return nullptr;
  const bool spills = memory == Memory::spillable && info().is_gpu && spill_limit_ &&
                      held_.now + bytes > *spill_limit_;
  const Memory place = memory == Memory::host || spills ? Memory::host : Memory::device;
  const Index counted = memory == Memory::host ? 0 : bytes;
  Gauge& gauge = spills ? spilled_ : held_;
  void* data = acquire(bytes, place);
  gauge.now += counted;
  gauge.peak = std::max(gauge.peak, gauge.now);
  return {data, [this, &gauge, counted, place](void* allocation) {
            release(allocation, place);
            gauge.now -= counted;
          }};
}

MemoryPeaks Device::take_peaks() {
  return {std::exchange(held_.peak, held_.now), std::exchange(spilled_.peak, spilled_.now)};
}

}  // namespace halogrid
