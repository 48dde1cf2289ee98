#include "grid/halo.hpp"

#include <utility>

#include "grid/halo_plan.hpp"

namespace halogrid {

Halo::Halo(const Executor& executor, const Subgrid& grid, void* allocation, void* origin,
           Index pitch, Index cell_bytes)
    : device_(&executor.device),
      origin_(static_cast<std::byte*>(origin)),
      pitch_bytes_(pitch * cell_bytes),
      cell_bytes_(cell_bytes),
      width_(grid.shape.nx),
      stored_rows_(grid.stored_rows()),
      wrapped_columns_(grid.shape.periodic_x ? grid.halo_columns() : 0) {
  Messages messages;
  messages.allocation = allocation;
  for (const RowTransfer& transfer : plan_halo(grid)) {
    // Rows travel with their halo columns, which makes a transfer one run of bytes.
    const Index west = -grid.halo_columns();
    const Index bytes = transfer.rows * pitch_bytes_;
    const bool sends = transfer.from_rank == grid.rank;
    const bool receives = transfer.to_rank == grid.rank;
    if (sends && receives && !executor.loopback_halos) {
      own_rows_.push_back(
          {.to = at(transfer.to_row, west), .from = at(transfer.from_row, west), .bytes = bytes});
      continue;
    }
    if (sends) messages.sends.push_back({transfer.to_rank, at(transfer.from_row, west), bytes});
    if (receives)
      messages.receives.push_back({transfer.from_rank, at(transfer.to_row, west), bytes});
  }

  channel_ = executor.connect(std::move(messages));
}

void Halo::wrap_columns(Range rows, Stream stream) const {
  std::vector<Copy> copies;
  // One turn, unless the grid is narrower than its halo.
  for (Index done = 0; done < wrapped_columns_; done += width_) {
    const Index count = std::min(width_, wrapped_columns_ - done);
    for (const auto& [to, from] :
         {std::pair{width_ + done, Index{0}}, std::pair{-done - count, width_ - count}}) {
      copies.push_back({.to = at(rows.begin, to),
                        .from = at(rows.begin, from),
                        .bytes = count * cell_bytes_,
                        .rows = rows.size(),
                        .to_pitch = pitch_bytes_,
                        .from_pitch = pitch_bytes_});
    }
  }
  device_->copy_within(copies, stream);
}

void Halo::exchange_rows(Stream stream) const {
  device_->copy_within(own_rows_, stream);
  if (channel_) channel_->exchange(stream);
}

void Halo::update() const {
  wrap_columns(stored_rows_, Stream::main);
  exchange_rows(Stream::main);
}

}  // namespace halogrid
