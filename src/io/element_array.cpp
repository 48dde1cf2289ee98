#include "io/element_array.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/errors.hpp"
#include "runtime/threads.hpp"

namespace halogrid {

ElementArray::ElementArray(const InputFile& file, const std::string& dataset, int threads)
    : array_(file.open_words(dataset)), threads_(array_.reads_directly() ? threads : 1) {
  const std::vector<Index>& extents = array_.extents();
  if (extents.size() != 2 || extents[1] != hdf5::words_per_element) {
    throw InputError(
        "{} has shape ({}); it must be (n, 4), with a row for each field element{}", label(),
        fmt::join(extents, ", "),
        extents.size() == 2 && extents[0] == hdf5::words_per_element ? "; is it transposed?" : "");
  }
  if (size() == 0) throw InputError("{} is empty", label());
}

void ElementArray::check_below(const Uint256& prime, std::string_view field, Range elements) const {
  share_out(elements.size(), threads_, [&](Range share) {
    // Small enough to stay in the cache.
    constexpr Index piece_size = 8192;
    std::vector<Uint256> piece;
    for (Index first = share.begin; first < share.end; first += piece_size) {
      piece.resize(static_cast<std::size_t>(std::min(piece_size, share.end - first)));
      read(elements.begin + first, piece);
      const auto bad =
          std::ranges::find_if(piece, [&](const Uint256& value) { return !(value < prime); });
      if (bad == piece.end()) continue;
      throw InputError("{} has {} in row {}, which is not below the prime of {}", label(),
                       hexadecimal(*bad), elements.begin + first + (bad - piece.begin()), field);
    }
  });
}

ElementSource ElementArray::source() const {
  return [this](Index first, std::span<Uint256> piece) {
    share_out(std::ssize(piece), threads_, [&](Range share) {
      read(first + share.begin, {piece.begin() + share.begin, piece.begin() + share.end});
    });
  };
}

void ElementArray::read(Index first, std::span<Uint256> piece) const {
  array_.read_words({first, first + std::ssize(piece)}, std::as_writable_bytes(piece));
}

std::string hexadecimal(const Uint256& number) {
  Words<Uint256::size> words = number.words;
  std::ranges::reverse(words);
  return fmt::format("0x{:08x}", fmt::join(words, ""));
}

}  // namespace halogrid
