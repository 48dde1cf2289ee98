#pragma once

#include <vector>

#include "runtime/index.hpp"

namespace halogrid {

/// A vector with signed positions.
template <class T>
class List {
 public:
  explicit List(Index size, const T& value = {}) : values_(static_cast<std::size_t>(size), value) {}

  T& operator[](Index i) { return values_.data()[i]; }
  const T& operator[](Index i) const { return values_.data()[i]; }
  [[nodiscard]] T* data() { return values_.data(); }
  [[nodiscard]] const std::vector<T>& values() const { return values_; }

 private:
  std::vector<T> values_;
};

}  // namespace halogrid
