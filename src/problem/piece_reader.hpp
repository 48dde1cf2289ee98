#pragma once

#include <functional>
#include <vector>

#include "problem/slab.hpp"

namespace halogrid {

/// Where a system allows it, splits blocks into pieces that stay in a core's cache while they are
/// read and used, and shares those among threads. Otherwise a slab is one batch and one piece.
class PieceReader {
 public:
  /// Gets the thread's number and its own `Slab`. It must not call MPI or the device.
  using Visit = std::function<void(std::size_t thread, Slab& slab, const Block& piece)>;

  /// `cells` is how many the rank will read.
  PieceReader(const System& system, Index cells);

  [[nodiscard]] std::size_t threads() const { return slabs_.size(); }

  /// The most cells in a batch.
  [[nodiscard]] Index batch_cells() const { return batch_cells_; }

  /// Calls `visit` with blocks that cover `whole` and have work for all threads.
  void for_each_batch(const Block& whole, const std::function<void(const Block&)>& visit) const;

  /// Each piece is one run of the block's array. If visits throw, the first piece's error comes
  /// out.
  void for_each_piece(const Block& block, const Visit& visit);

 private:
  const System& system_;
  Index piece_cells_;
  std::vector<Slab> slabs_;
  Index batch_cells_;
};

}  // namespace halogrid
