#pragma once

#include "device/arena.hpp"
#include "device/host_device.hpp"
#include "grid/partition.hpp"

namespace halogrid {

/// A field as a kernel sees it. Rows are local.
template <class T>
struct Plane {
  T* origin = nullptr;
  Index pitch = 0;

  HALOGRID_HOST_DEVICE T& operator()(Index row, Index column) const {
    return origin[row * pitch + column];
  }
};

/// A value for each cell of a subgrid and its halo, on the device. All are zero at first.
template <class T>
class Field {
 public:
  Field(Device& device, const Subgrid& grid) : Field(Arena(device, bytes(grid)), grid) {}

  /// Takes `bytes(grid)` of an arena that other fields may share.
  Field(Arena arena, const Subgrid& grid)
      : arena_(std::move(arena)),
        first_row_(grid.global_rows().begin),
        pitch_(pitch_for(grid)),
        origin_(arena_.take<T>(bytes(grid) / size_of<T>) + lead(grid) + grid.halo_rows() * pitch_) {
  }

  Field(Field&&) noexcept = default;
  Field& operator=(Field&&) noexcept = default;
  Field& operator=(const Field&) = delete;
  ~Field() = default;

  /// Another owner of the same values.
  [[nodiscard]] Field share() const { return Field(*this); }

  static Index pitch_for(const Subgrid& grid) {
    return round_up(grid.stored_columns().size(), alignment);
  }

  static Index bytes(const Subgrid& grid) {
    // Kernels may read up to a sector beyond the last row.
    return Arena::bytes_for<T>(lead(grid) + grid.stored_rows().size() * pitch_for(grid) +
                               alignment);
  }

  /// Elements from one row to the next.
  [[nodiscard]] Index pitch() const { return pitch_; }
  /// The cell in a local row, which may be in the halo.
  [[nodiscard]] T* at(Index row, Index column) const { return origin_ + row * pitch_ + column; }
  [[nodiscard]] void* allocation() const { return arena_.allocation(); }
  [[nodiscard]] T* origin() const { return origin_; }
  [[nodiscard]] Plane<T> plane() const { return {origin_, pitch_}; }

  /// Queues a copy on the main stream. `block` counts rows globally.
  void upload(const Block& block, const T* values) {
    arena_.device().copy({.to = corner(block),
                          .from = values,
                          .bytes = block.columns.size() * size_of<T>,
                          .rows = block.rows.size(),
                          .to_pitch = pitch_ * size_of<T>},
                         Stream::main);
  }

  void download(const Block& block, T* values) const {
    arena_.device().copy({.to = values,
                          .from = corner(block),
                          .bytes = block.columns.size() * size_of<T>,
                          .rows = block.rows.size(),
                          .from_pitch = pitch_ * size_of<T>},
                         Stream::main);
  }

 private:
  Field(const Field&) = default;

  /// Column 0 of every row starts a 32-byte sector, the unit in which a GPU moves memory.
  static constexpr Index alignment = 32 / size_of<T>;

  static Index lead(const Subgrid& grid) { return round_up(grid.halo_columns(), alignment); }

  [[nodiscard]] T* corner(const Block& block) const {
    return at(block.rows.begin - first_row_, block.columns.begin);
  }

  Arena arena_;
  Index first_row_;
  Index pitch_;
  T* origin_;
};

}  // namespace halogrid
