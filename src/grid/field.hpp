#pragma once

#include "device/device.hpp"
#include "grid/partition.hpp"

namespace halogrid {

/// A value for each cell of a subgrid and its halo, on the device. All are zero at first.
template <class T>
class Field {
 public:
  Field(Device& device, const Subgrid& grid)
      : device_(&device),
        first_row_(grid.global_rows().begin),
        pitch_(pitch_for(grid)),
        storage_(device, bytes(grid) / size_of<T>),
        origin_(storage_.data() + lead(grid) + grid.halo_rows() * pitch_) {}

  static Index pitch_for(const Subgrid& grid) {
    return round_up(grid.stored_columns().size(), alignment);
  }

  static Index bytes(const Subgrid& grid) {
    // Kernels may read up to a sector beyond the last row.
    return (lead(grid) + grid.stored_rows().size() * pitch_for(grid) + alignment) * size_of<T>;
  }

  /// Elements from one row to the next.
  [[nodiscard]] Index pitch() const { return pitch_; }
  /// The cell in a local row, which may be in the halo.
  [[nodiscard]] T* at(Index row, Index column) const { return origin_ + row * pitch_ + column; }
  [[nodiscard]] T* allocation() const { return storage_.data(); }
  [[nodiscard]] T* origin() const { return origin_; }

  /// Queues a copy on the main stream. `block` counts rows globally.
  void upload(const Block& block, const T* values) {
    device_->copy({.to = corner(block),
                   .from = values,
                   .bytes = block.columns.size() * size_of<T>,
                   .rows = block.rows.size(),
                   .to_pitch = pitch_ * size_of<T>},
                  Stream::main);
  }

  void download(const Block& block, T* values) const {
    device_->copy({.to = values,
                   .from = corner(block),
                   .bytes = block.columns.size() * size_of<T>,
                   .rows = block.rows.size(),
                   .from_pitch = pitch_ * size_of<T>},
                  Stream::main);
  }

 private:
  /// Column 0 of every row starts a 32-byte sector, the unit in which a GPU moves memory.
  static constexpr Index alignment = 32 / size_of<T>;

  static Index lead(const Subgrid& grid) { return round_up(grid.halo_columns(), alignment); }

  [[nodiscard]] T* corner(const Block& block) const {
    return at(block.rows.begin - first_row_, block.columns.begin);
  }

  Device* device_;
  Index first_row_;
  Index pitch_;
  Buffer<T> storage_;
  T* origin_;
};

}  // namespace halogrid
