#pragma once

#include <algorithm>
#include <cstdint>

namespace halogrid {

/// Counts cells, rows and bytes. Signed, because halos lie at negative positions.
using Index = std::int64_t;

/// The half-open interval [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] constexpr Index size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr bool contains(Index i) const { return begin <= i && i < end; }
  [[nodiscard]] constexpr Range shifted(Index by) const { return {begin + by, end + by}; }
  [[nodiscard]] constexpr Range grown(Index by) const { return {begin - by, end + by}; }

  /// The common part; of size 0 if there is none.
  [[nodiscard]] constexpr Range within(Range other) const {
    const Index first = std::max(begin, other.begin);
    return {first, std::max(first, std::min(end, other.end))};
  }

  /// One of `parts` consecutive pieces whose sizes differ by at most 1, the larger ones first.
  [[nodiscard]] constexpr Range part(Index which, Index parts) const {
    const Index small = size() / parts;
    const Index large_parts = size() % parts;
    const Index first = begin + which * small + std::min(which, large_parts);
    return {first, first + small + (which < large_parts ? 1 : 0)};
  }

  bool operator==(const Range&) const = default;
};

template <class T>
inline constexpr Index size_of = sizeof(T);

constexpr Index ceil_div(Index count, Index step) { return (count + step - 1) / step; }
constexpr Index round_up(Index count, Index step) { return ceil_div(count, step) * step; }

/// The position in [0, period) that `i` stands for on a periodic axis.
constexpr Index wrap(Index i, Index period) { return (i % period + period) % period; }

}  // namespace halogrid
