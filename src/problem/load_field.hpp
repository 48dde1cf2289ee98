#pragma once

#include <algorithm>
#include <vector>

#include "grid/block_arrays.hpp"
#include "grid/executor.hpp"
#include "grid/field.hpp"
#include "problem/input.hpp"

namespace halogrid {

/// Fills a rank's own cells. See `System::panel_columns` for the order in which it reads.
template <class T>
void load_field(Device& device, const Subgrid& grid, const InputValues& source, Field<T>& field,
                Index panel_columns = GridShape::max_nx) {
  std::vector<double> values;
  const Buffer<T> rounded(device, slab_cells, Memory::host);
  for_each_slab_in_panels(grid.own_cells(), panel_columns, [&](const Block& block) {
    source.read(block, sized_for(block, values));
    device.synchronize(Stream::main);
    std::ranges::transform(values, rounded.data(),
                           [](double value) { return static_cast<T>(value); });
    field.upload(block, rounded.data());
  });
  device.synchronize(Stream::main);
}

}  // namespace halogrid
