#pragma once

#include <utility>
#include <vector>

#include "grid/halo.hpp"

namespace halogrid {

/// A field whose halo is brought up to date again and again. Constructing it is collective.
template <class T>
struct HaloField {
  HaloField(const Executor& executor, const Subgrid& grid)
      : HaloField(executor, grid, Field<T>(executor.device, grid)) {}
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

template <class T>
void update_halos(const Executor& executor, const Subgrid& grid,
                  const std::vector<Field<T>>& fields) {
  for (const Field<T>& field : fields) update_halo(executor, grid, field);
}

}  // namespace halogrid
