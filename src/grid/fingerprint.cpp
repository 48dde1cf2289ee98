#include "grid/fingerprint.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "device/scramble.hpp"
#include "device/vectorised.hpp"

namespace halogrid {
namespace {

constexpr Index segment_size = 1024;

using Keys = std::array<std::uint64_t, segment_size>;

const Keys& keys() {
  static const Keys table = [] {
    Keys made{};
    std::ranges::generate(made, [position = 0]() mutable { return seeded_bits(1, position++); });
    return made;
  }();
  return table;
}

/// UMAC's NH (Black and others, 1999) within each segment: one small product for each element.
template <class Word>
std::uint64_t hash_words(Index first, std::span<const std::byte> elements) {
  const Range all{first, first + std::ssize(elements) / size_of<Word>};
  std::uint64_t total = 0;
  for (Index start = first - first % segment_size; start < all.end; start += segment_size) {
    const Range part = all.within({start, start + segment_size});
    const std::byte* words = elements.data() + (part.begin - first) * size_of<Word>;
    const std::uint64_t* key = keys().data() + (part.begin - start);
    std::uint64_t sum = 0;
    cpu::vectorised([&sum, words, key, count = part.size()] {
      std::uint64_t own = 0;
      for (Index i = 0; i < count; ++i) {
        Word word = 0;
        std::memcpy(&word, words + i * size_of<Word>, sizeof(Word));
        const std::uint64_t mixed = word ^ key[i];
        own += (mixed & 0xffffffffU) * (mixed >> 32U);
      }
      sum = own;
    });
    total += sum * (seeded_bits(2, start) | 1U);
  }
  return total;
}

}  // namespace

std::uint64_t fingerprint(Index first, std::span<const std::byte> elements, Index element_bytes) {
  if (element_bytes == 8) return hash_words<std::uint64_t>(first, elements);
  if (element_bytes == 4) return hash_words<std::uint32_t>(first, elements);
  if (element_bytes == 1) return hash_words<std::uint8_t>(first, elements);
  throw std::logic_error("no fingerprint for elements of this size");
}

std::uint64_t fingerprint(const Block& block, Index width, const void* elements,
                          Index element_bytes, Index origin) {
  const Index run = block.columns.size() == width ? block.cells() : block.columns.size();
  std::uint64_t total = 0;
  for (Index done = 0, row = block.rows.begin; done < block.cells(); done += run, ++row) {
    total += fingerprint(origin + row * width + block.columns.begin,
                         {static_cast<const std::byte*>(elements) + done * element_bytes,
                          static_cast<std::size_t>(run * element_bytes)},
                         element_bytes);
  }
  return total;
}

std::uint64_t fingerprint(const GridShape& shape) {
  const Index periodic = (shape.periodic_x ? 1 : 0) + (shape.periodic_y ? 2 : 0);
  return seeded_bits(seeded_bits(seeded_bits(3, shape.nx), shape.ny), periodic);
}

}  // namespace halogrid
