#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "grid/executor.hpp"
#include "grid/field.hpp"

namespace halogrid {

/// Keeps one field's halo current. It must not outlive the field.
class Halo {
 public:
  /// Collective.
  template <class T>
  Halo(const Executor& executor, const Subgrid& grid, const Field<T>& field)
      : Halo(executor, grid, field.allocation(), field.origin(), field.pitch(), size_of<T>) {}

  /// Whether any rows go through the transport.
  [[nodiscard]] bool has_messages() const { return channel_ != nullptr; }

  /// On a grid that is periodic in x, repeats the ends of these local rows beyond each other.
  void wrap_columns(Range rows, Stream stream) const;

  /// Fills the halo rows, their wrapped columns included. Collective among neighbours.
  void exchange_rows(Stream stream) const;

  /// Both steps on the main stream. Rows of boundary values are wrapped as well.
  void update() const;

 private:
  Halo(const Executor& executor, const Subgrid& grid, void* allocation, void* origin, Index pitch,
       Index cell_bytes);

  [[nodiscard]] std::byte* at(Index row, Index column) const {
    return origin_ + row * pitch_bytes_ + column * cell_bytes_;
  }

  Device* device_;
  std::byte* origin_;
  Index pitch_bytes_;
  Index cell_bytes_;
  Index width_;
  Range stored_rows_;
  Index wrapped_columns_;
  std::vector<Copy> own_rows_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace halogrid
