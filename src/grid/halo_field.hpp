#pragma once

#include <utility>

#include "grid/halo.hpp"

namespace halogrid {

/// A field whose halo is brought up to date again and again. Constructing it is collective.
template <class T>
struct HaloField {
  HaloField(const Executor& executor, const Subgrid& grid, Field<T> values)
      : field(std::move(values)), halo(executor, grid, field) {}

  Field<T> field;
  Halo halo;
};

/// Collective. For a field that is written once.
template <class T>
void update_halo(const Executor& executor, const Subgrid& grid, const Field<T>& field) {
  const Halo halo(executor, grid, field);
  halo.update();
  if (halo.has_messages()) executor.synchronize();
}

}  // namespace halogrid
