#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5.hpp"

namespace halogrid {

/// A result's dataset of numbers, read block by block. It throws a RunError where it cannot.
class SavedArray {
 public:
  SavedArray(const hdf5::Handle& file, const std::string& path);

  /// A vector is a single row.
  [[nodiscard]] const Block& whole() const { return whole_; }

  /// Adds the block to the checksum, and does nothing else with it.
  void add(const Block& block);

  /// The same, and gives the values until the next call.
  std::span<const double> read(const Block& block);

  [[nodiscard]] std::uint64_t checksum() const { return checksum_; }

 private:
  std::string path_;
  hdf5::Handle dataset_;
  hdf5::Handle type_;
  Block whole_;
  std::vector<double> values_;
  std::uint64_t checksum_ = 0;
};

}  // namespace halogrid
