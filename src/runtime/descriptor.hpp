#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include <fcntl.h>

#include "runtime/index.hpp"

namespace halogrid {

/// Reads until `bytes` is full or the file ends. Returns the count, or -1 with errno set.
Index read_at(int descriptor, Index offset, std::span<std::byte> bytes);

/// Owns an open file. Its calls return false, or -1, and set errno when they fail.
class Descriptor {
 public:
  Descriptor() = default;
  /// `flags` are those of open(2).
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  [[nodiscard]] Index read(Index offset, std::span<std::byte> bytes) const {
    return read_at(number_, offset, bytes);
  }
  [[nodiscard]] bool write(Index offset, std::span<const std::byte> bytes) const;
  [[nodiscard]] bool sync() const;
  /// Throws a RunError instead.
  [[nodiscard]] Index size() const;

 private:
  int number_ = -1;
};

/// Tries it, by adding some zeros to the file. Nothing if that works.
std::optional<std::string> why_it_cannot_grow(const std::filesystem::path& path);

}  // namespace halogrid
