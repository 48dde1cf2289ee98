#pragma once

#include "runtime/index.hpp"

namespace halogrid {

/// Which of the rows, or of the columns, of a grid the next coarser grid keeps: all, or every
/// second one. Positions are global, and 0 is always kept.
struct AxisCoarsening {
  Index fine_size = 1;
  bool halved = false;
  /// A periodic axis of odd length must keep two adjacent lines: the last and the first, or with
  /// this set the first two. Were it always the same two, they would stay close while all others
  /// draw apart, and no sweep would smooth along them.
  bool seam_in_front = false;
  /// A promise that only `regular_lines` will be asked about.
  bool regular = false;

  [[nodiscard]] constexpr Index coarse_size() const { return kept_before(fine_size); }

  /// The number of kept lines before a fine position.
  [[nodiscard]] constexpr Index kept_before(Index fine) const {
    if (!halved || fine == 0) return fine;
    return (fine + (seam_in_front ? 2 : 1)) / 2;
  }

  /// The fine position of a kept line.
  [[nodiscard]] constexpr Index fine_of(Index coarse) const {
    if (!halved) return coarse;
    return 2 * coarse - (seam_in_front && (regular || coarse > 0) ? 1 : 0);
  }

  /// Whether a line that is not kept follows a kept one.
  [[nodiscard]] constexpr bool gap_after(Index coarse) const {
    if (regular || !halved) return halved;
    return fine_of(coarse) + 1 < fine_size && (coarse > 0 || !seam_in_front);
  }

  /// The same towards the start, as if the axis were periodic.
  [[nodiscard]] constexpr bool gap_before(Index coarse) const {
    return gap_after((coarse == 0 ? coarse_size() : coarse) - 1);
  }

  /// Kept lines that all have gaps on both sides, or on neither.
  [[nodiscard]] constexpr Range regular_lines() const {
    return halved ? Range{2, coarse_size() - 1} : Range{0, fine_size};
  }
};

/// Relates a rank's local positions on two grids.
struct Coarsening {
  AxisCoarsening y;
  AxisCoarsening x;
  Index first_fine_row = 0;
  Index first_coarse_row = 0;

  [[nodiscard]] constexpr Index fine_row(Index row) const {
    return y.fine_of(first_coarse_row + row) - first_fine_row;
  }
  [[nodiscard]] constexpr bool gap_north(Index row) const {
    return y.gap_after(first_coarse_row + row);
  }
  [[nodiscard]] constexpr bool gap_south(Index row) const {
    return y.gap_before(first_coarse_row + row);
  }
};

}  // namespace halogrid
