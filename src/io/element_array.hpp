#pragma once

#include <string_view>

#include "io/input_file.hpp"
#include "prime/element_stream.hpp"

namespace halogrid {

/// A user's list of field elements: 64-bit integers in the shape (n, 4). Whatever is wrong with it
/// becomes an InputError.
class ElementArray {
 public:
  /// Reads on up to `threads` threads.
  ElementArray(const InputFile& file, const std::string& dataset, int threads);

  [[nodiscard]] Index size() const { return array_.extents()[0]; }
  [[nodiscard]] const std::string& label() const { return array_.label(); }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return array_.files(); }

  /// Reads these elements, and names the first that is not below the field's prime.
  void check_below(const Uint256& prime, std::string_view field, Range elements) const;

  /// It must not outlive the array.
  [[nodiscard]] ElementSource source() const;

 private:
  void read(Index first, std::span<Uint256> piece) const;

  InputArray array_;
  int threads_;
};

/// As 0x and 64 digits.
std::string hexadecimal(const Uint256& number);

}  // namespace halogrid
