#include "grid/halo.hpp"

#include <utility>

#include "grid/halo_plan.hpp"

namespace halogrid {

Halo::Halo(const Executor& executor, const Subgrid& grid, void* origin, Index pitch,
           Index cell_bytes)
    : device_(&executor.device),
      origin_(static_cast<std::byte*>(origin)),
      pitch_bytes_(pitch * cell_bytes),
      cell_bytes_(cell_bytes),
      width_(grid.shape.nx),
      stored_rows_(grid.stored_rows()),
      wrapped_columns_(grid.shape.periodic_x ? grid.halo_columns() : 0) {
  Messages messages;
  for (const RowTransfer& transfer : plan_halo(grid)) {
    // Rows travel with their halo columns, which makes a transfer one run of bytes.
    std::byte* from =
        transfer.from_rank == grid.rank ? at(transfer.from_row, -grid.halo_columns()) : nullptr;
    std::byte* to =
        transfer.to_rank == grid.rank ? at(transfer.to_row, -grid.halo_columns()) : nullptr;
    const Index bytes = transfer.rows * pitch_bytes_;
    if (from != nullptr && to != nullptr && !executor.loopback_halos) {
      own_rows_.push_back({.to = to, .from = from, .bytes = bytes});
      continue;
    }
    if (from != nullptr) messages.sends.push_back({transfer.to_rank, from, bytes});
    if (to != nullptr) messages.receives.push_back({transfer.from_rank, to, bytes});
  }

  if (executor.world.size() == 1 && messages.sends.empty()) return;
  const bool takes_part = !messages.sends.empty();
  channel_ = executor.transport.connect(std::move(messages));
  if (!takes_part) channel_.reset();
}

void Halo::wrap_columns(Range rows, Stream stream) const {
  // One turn, unless the grid is narrower than its halo.
  for (Index done = 0; done < wrapped_columns_; done += width_) {
    const Index count = std::min(width_, wrapped_columns_ - done);
    for (const auto& [to, from] :
         {std::pair{width_ + done, Index{0}}, std::pair{-done - count, width_ - count}}) {
      device_->copy({.to = at(rows.begin, to),
                     .from = at(rows.begin, from),
                     .bytes = count * cell_bytes_,
                     .rows = rows.size(),
                     .to_pitch = pitch_bytes_,
                     .from_pitch = pitch_bytes_},
                    stream);
    }
  }
}

void Halo::exchange_rows(Stream stream) const {
  for (const Copy& copy : own_rows_) device_->copy(copy, stream);
  if (channel_) channel_->exchange(stream);
}

void Halo::update() const {
  wrap_columns(stored_rows_, Stream::main);
  exchange_rows(Stream::main);
}

}  // namespace halogrid
