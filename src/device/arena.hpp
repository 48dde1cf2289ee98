#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <stdexcept>

#include "device/device.hpp"

namespace halogrid {

/// One allocation of device memory that is handed out piece by piece, since allocating takes far
/// longer than a small kernel. Copies share it, and the last one frees it.
class Arena {
 public:
  /// `bytes` is the sum of `bytes_for` over all that will be taken.
  Arena(Device& device, Index bytes)
      : state_(std::make_shared<State>(
            State{&device, Buffer<std::byte>(device, bytes, Memory::spillable), bytes})) {}

  template <class T>
  static constexpr Index bytes_for(Index count) {
    return round_up(count * size_of<T>, alignment);
  }

  [[nodiscard]] Device& device() const { return *state_->device; }
  [[nodiscard]] void* allocation() const { return state_->memory.data(); }

  /// All bits are zero.
  template <class T>
  [[nodiscard]] T* take(Index count) const {
    std::byte* first = state_->memory.data() + state_->taken;
    state_->taken += bytes_for<T>(count);
    if (state_->taken > state_->bytes) throw std::logic_error("an arena is too small");
    return reinterpret_cast<T*>(first);
  }

  /// `values` may change once the main stream has been synchronized.
  template <std::ranges::contiguous_range Values, class T = std::ranges::range_value_t<Values>>
  [[nodiscard]] T* upload(const Values& values) const {
    T* first = take<T>(std::ssize(values));
    if (!values.empty()) queue_copy(device(), first, values.data(), std::ssize(values));
    return first;
  }

 private:
  static constexpr Index alignment = 256;

  struct State {
    Device* device;
    Buffer<std::byte> memory;
    Index bytes;
    Index taken = 0;
  };

  std::shared_ptr<State> state_;
};

}  // namespace halogrid
