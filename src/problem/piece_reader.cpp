#include "problem/piece_reader.hpp"

#include "grid/block_arrays.hpp"
#include "runtime/threads.hpp"

namespace halogrid {
namespace {

/// Two terms of a piece fit into an L2 cache, with room for what streams through it.
constexpr Index most_piece_cells = Index{1} << 15;
constexpr Index least_piece_cells = Index{1} << 12;
constexpr int most_threads = slab_cells / most_piece_cells;
/// Pinning a batch's host memory takes several times as long as filling it.
constexpr Index least_batches = 16;

/// Runs of the block's array, of about equal size.
std::vector<Block> split(const Block& block, Index most_cells) {
  const Index columns = block.columns.size();
  const Index across = ceil_div(columns, most_cells);
  const Index down = ceil_div(block.rows.size(), std::max<Index>(1, most_cells / columns));
  std::vector<Block> pieces;
  pieces.reserve(static_cast<std::size_t>(down * across));
  for (Index i = 0; i < down * across; ++i)
    pieces.push_back({block.rows.part(i / across, down), block.columns.part(i % across, across)});
  return pieces;
}

}  // namespace

PieceReader::PieceReader(const System& system, Index cells)
    : system_(system),
      piece_cells_(
          std::clamp(cells / least_batches / most_threads, least_piece_cells, most_piece_cells)),
      slabs_(static_cast<std::size_t>(std::clamp(system.piece_readers(), 1, most_threads)),
             Slab(system)),
      batch_cells_(std::min(
          cells, system.piece_readers() == 0 ? slab_cells : std::ssize(slabs_) * piece_cells_)) {}

void PieceReader::for_each_batch(const Block& whole,
                                 const std::function<void(const Block&)>& visit) const {
  slabs_.front().for_each(whole, [&](const Block& slab) {
    for (const Block& batch : split(slab, batch_cells_)) visit(batch);
  });
}

void PieceReader::for_each_piece(const Block& block, const Visit& visit) {
  if (system_.piece_readers() == 0 || block.cells() <= piece_cells_ ||
      !is_one_run(block, system_.shape().nx)) {
    visit(0, slabs_.front(), block);
    return;
  }
  const std::vector<Block> pieces = split(block, piece_cells_);
  const auto count = static_cast<int>(threads());
  const auto visit_share = [&](Range one_thread) {
    const auto thread = static_cast<std::size_t>(one_thread.begin);
    const Range share = Range{0, std::ssize(pieces)}.part(one_thread.begin, count);
    for (Index i = share.begin; i < share.end; ++i)
      visit(thread, slabs_[thread], pieces[static_cast<std::size_t>(i)]);
  };
  share_out(count, count, visit_share, 1);
}

}  // namespace halogrid
