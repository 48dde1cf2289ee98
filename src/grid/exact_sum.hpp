#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "device/host_device.hpp"

namespace halogrid {

/// A sum of non-negative doubles, held without rounding as one long fixed-point number. Words add
/// as plain integers, so neither the order of the terms nor their split over ranks matters.
/// Each word has room for the carries of 2^32 terms.
struct ExactSum {
  static constexpr int digit_bits = 32;
  static constexpr int digit_count = 66;
  /// After the digits come the counts of infinite terms and of those that are not a number.
  static constexpr int word_count = digit_count + 2;

  std::array<std::uint64_t, word_count> words;

  /// Adds `term` through `add_to(word, amount)`, which may be atomic.
  template <class AddTo>
  HALOGRID_HOST_DEVICE void add(double term, AddTo add_to) {
    constexpr int fraction_bits = 52;
    constexpr std::uint64_t leading_one = std::uint64_t{1} << fraction_bits;
    constexpr std::uint64_t digit_mask = (std::uint64_t{1} << digit_bits) - 1;
    constexpr int special_exponent = 0x7ff;

    std::uint64_t bits = 0;
    std::memcpy(&bits, &term, sizeof(bits));
    const int exponent = static_cast<int>(bits >> fraction_bits) & special_exponent;
    const std::uint64_t fraction = bits & (leading_one - 1);
    std::uint64_t* word = words.data();
    if (exponent == special_exponent) {
      add_to(word[digit_count + (fraction == 0 ? 0 : 1)], 1);
      return;
    }
    const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | leading_one;
    const int position = exponent == 0 ? 0 : exponent - 1;
    const int shift = position % digit_bits;
    const std::uint64_t upper = mantissa >> (digit_bits - shift);
    word += position / digit_bits;
    add_to(word[0], (mantissa << shift) & digit_mask);
    add_to(word[1], upper & digit_mask);
    add_to(word[2], upper >> digit_bits);
  }

  void add(double term) {
    add(term, [](std::uint64_t& word, std::uint64_t amount) { word += amount; });
  }

  /// Makes room for as many terms again, or for adding up the words of many sums.
  void carry();

  /// The sum, to within two units in the last place.
  [[nodiscard]] double value() const;
};

}  // namespace halogrid
