#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace halogrid {

using Word = std::uint32_t;
inline constexpr unsigned word_bits = 32;

/// An integer, least significant word first.
template <std::size_t Size>
using Words = std::array<Word, Size>;

struct alignas(16) Uint256 {
  static constexpr std::size_t size = 8;

  Words<size> words;

  /// Most significant first, as numbers are written.
  static constexpr Uint256 of(std::uint64_t d3, std::uint64_t d2, std::uint64_t d1,
                              std::uint64_t d0) {
    const auto low = [](std::uint64_t digit) { return static_cast<Word>(digit); };
    const auto high = [](std::uint64_t digit) { return static_cast<Word>(digit >> word_bits); };
    return {{low(d0), high(d0), low(d1), high(d1), low(d2), high(d2), low(d3), high(d3)}};
  }

  static constexpr Uint256 of(std::uint64_t value) { return of(0, 0, 0, value); }

  constexpr bool operator==(const Uint256& other) const {
    Word differences = 0;
    for (std::size_t i = 0; i < size; ++i) differences |= words[i] ^ other.words[i];
    return differences == 0;
  }

  constexpr bool operator<(const Uint256& other) const {
    for (std::size_t i = size - 1; i > 0; --i) {
      if (words[i] != other.words[i]) return words[i] < other.words[i];
    }
    return words[0] < other.words[0];
  }

  /// For checksums. A change to any one word changes it.
  [[nodiscard]] constexpr Word word_sum() const {
    Word sum = 0;
    for (const Word word : words) sum += word;
    return sum;
  }
};

}  // namespace halogrid
