#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "grid/field.hpp"
#include "io/draft.hpp"
#include "io/hdf5.hpp"
#include "io/record_writer.hpp"
#include "prime/element_stream.hpp"

namespace halogrid {

/// The job's one HDF5 file. All ranks write the bulk datasets; all functions are collective.
class ResultFile {
 public:
  static constexpr Index format_version = 1;

  /// See `Draft` for what is refused.
  ResultFile(const Communicator& world, Device& device, const std::filesystem::path& target,
             bool overwrite);

  void require_space(Index bytes) const { draft_.require_space(bytes); }

  /// Saves a grid's cells as a dataset of shape (ny, nx).
  template <class T>
  void write_field(const DatasetUnits& dataset, const Subgrid& grid, const Field<T>& field) {
    write(dataset, hdf5::native_type<T>(), std::array{grid.shape.ny, grid.shape.nx},
          grid.own_cells(),
          [&](const Block& block, void* host) { field.download(block, static_cast<T*>(host)); });
  }

  /// Saves every rank's `size` values on its device, in rank order.
  template <class T>
  void write_vector(const DatasetUnits& dataset, const T* values, Index size) {
    const Index first = world_.rank() * size;
    write(dataset, hdf5::native_type<T>(), std::array{world_.size() * size},
          {{0, 1}, {first, first + size}}, [&](const Block& block, void* host) {
            device_.copy({.to = host,
                          .from = values + (block.columns.begin - first),
                          .bytes = block.cells() * size_of<T>},
                         Stream::main);
          });
  }

  /// Saves a dataset of shape (ny, nx), of which `compute(block, values)` makes this rank's part on
  /// the host. See `System::panel_columns` for the order of the blocks.
  template <class T, class Compute>
  void write_computed(const DatasetUnits& dataset, const GridShape& shape, const Block& own,
                      Index panel_columns, Compute compute) {
    const std::array extents{shape.ny, shape.nx};
    const Fetch fetch = [&](const Block& block, void* host) {
      compute(block, std::span(static_cast<T*>(host), static_cast<std::size_t>(block.cells())));
    };
    if constexpr (std::is_same_v<T, bool>) {
      write(dataset, hdf5::boolean_type().get(), extents, own, fetch, panel_columns);
    } else {
      write(dataset, hdf5::native_type<T>(), extents, own, fetch, panel_columns);
    }
  }

  /// Saves a list of `count` field elements. `produce` hands this rank's pieces to the sink.
  void write_elements(const std::string& path, Index count,
                      const std::function<void(const ElementSink&)>& produce);

  /// Adds the records and gives the file its name.
  void publish(const JobRecord& job);

 private:
  /// Queues a copy of a block to host memory on the main stream.
  using Fetch = std::function<void(const Block&, void* host)>;

  /// Writes a block of the dataset from host memory.
  using Put = std::function<void(const Block&, const void* host)>;

  void write_blocks(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
                    const std::function<void(const Put&)>& produce);
  void write(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
             const Block& own, const Fetch& fetch, Index panel_columns = GridShape::max_nx);

  const Communicator& world_;
  Device& device_;
  Draft draft_;
  hdf5::Handle file_;
  std::vector<DatasetUnits> bulk_datasets_;
};

}  // namespace halogrid
