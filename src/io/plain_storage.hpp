#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/hdf5.hpp"

namespace halogrid {

/// A dataset's bytes where they lie in one run of its file. Unlike HDF5, it serves many threads at
/// once, and a call costs next to nothing.
class PlainStorage {
 public:
  /// None if the dataset is stored in any other way. The dataset must stay open.
  static std::optional<PlainStorage> of(const hdf5::Handle& dataset);

  /// Throws an InputError that starts with `label` if the bytes cannot be had.
  void read(Index first_byte, std::span<std::byte> bytes, std::string_view label) const;

 private:
  PlainStorage(int descriptor, Index offset) : descriptor_(descriptor), offset_(offset) {}

  /// HDF5 owns it.
  int descriptor_;
  Index offset_;
};

}  // namespace halogrid
