#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grid/executor.hpp"
#include "grid/field.hpp"
#include "io/hdf5.hpp"
#include "io/record_writer.hpp"
#include "prime/element_stream.hpp"

namespace halogrid {

/// A draft of the job's HDF5 file. All ranks write the bulk datasets; all functions are collective.
class ResultFile {
 public:
  /// The file must be there. It is opened only if there is a bulk dataset.
  ResultFile(const Executor& executor, std::filesystem::path path)
      : executor_(executor), path_(std::move(path)) {}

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
    const Index first = executor_.world.rank() * size;
    write(dataset, hdf5::native_type<T>(), std::array{executor_.world.size() * size},
          {{0, 1}, {first, first + size}}, [&](const Block& block, void* host) {
            queue_copy(executor_.device, static_cast<T*>(host),
                       values + (block.columns.begin - first), block.cells());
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

  [[nodiscard]] Index written_bytes() const { return written_bytes_; }

  /// Removes the datasets that it has written.
  void take_back();

  /// Adds the records, and leaves the file closed.
  void finish(const std::vector<Group>& groups, bool complete);

 private:
  /// Queues a copy of a block to host memory on the main stream.
  using Fetch = std::function<void(const Block&, void* host)>;

  /// Writes a block of the dataset from host memory.
  using Put = std::function<void(const Block&, const void* host)>;

  hid_t open();
  void check_written(herr_t status, std::string_view task) const;
  void write_blocks(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
                    const std::function<void(const Put&)>& produce);
  void write(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
             const Block& own, const Fetch& fetch, Index panel_columns = GridShape::max_nx);

  Executor executor_;
  std::filesystem::path path_;
  std::optional<hdf5::Handle> file_;
  std::vector<BulkDataset> bulk_datasets_;
  Index written_bytes_ = 0;
};

}  // namespace halogrid
