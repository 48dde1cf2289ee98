#include "io/result_file.hpp"

#include "grid/block_arrays.hpp"
#include "grid/fingerprint.hpp"
#include "runtime/descriptor.hpp"
#include "runtime/errors.hpp"

namespace halogrid {

using hdf5::check;
using hdf5::Handle;

hid_t ResultFile::open() {
  if (!file_) {
    const Handle access = hdf5::new_parallel_access(executor_.world.handle());
    file_.emplace(H5Fopen(path_.c_str(), H5F_ACC_RDWR, access.get()), "opening the result file");
  }
  return file_->get();
}

void ResultFile::check_written(herr_t status, std::string_view task) const {
  if (status >= 0) return;
  // MPI does not pass on why a write has failed.
  if (const std::optional<std::string> cause = why_it_cannot_grow(path_))
    throw RunError("{} failed: {}", task, *cause);
  check(status, task);
}

void ResultFile::write_blocks(const DatasetUnits& dataset, hid_t type,
                              std::span<const Index> extents,
                              const std::function<void(const Put&)>& produce) {
  const std::string task = fmt::format("writing {} to the result file", dataset.path);
  const Handle space = hdf5::new_space(extents);
  hdf5::require_group(open(), dataset.path.substr(0, dataset.path.find('/')));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  check(H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER), "H5Pset_fill_time");
  Handle handle(H5Dcreate2(open(), dataset.path.c_str(), type, space.get(), H5P_DEFAULT,
                           creation.get(), H5P_DEFAULT),
                task);

  // Each rank's share is one run of the file, so independent writes lose nothing to collective
  // ones.
  const auto element_bytes = static_cast<Index>(H5Tget_size(type));
  written_bytes_ += std::reduce(extents.begin(), extents.end(), element_bytes, std::multiplies());
  std::uint64_t checksum = 0;
  produce([&](const Block& block, const void* host) {
    checksum += fingerprint(block, extents.back(), host, element_bytes);
    const hdf5::Selection selection(handle, block);
    const Watchdog::Guard guard(executor_.watchdog, "the disk");
    check_written(H5Dwrite(handle.get(), type, selection.memory.get(), selection.file.get(),
                           H5P_DEFAULT, host),
                  task);
  });
  executor_.world.sum_in_place(std::span(&checksum, 1));
  handle.close();
  bulk_datasets_.push_back({dataset, checksum});
}

void ResultFile::write(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
                       const Block& own, const Fetch& fetch, Index panel_columns) {
  const Buffer<std::byte> host(executor_.device, slab_cells * static_cast<Index>(H5Tget_size(type)),
                               Memory::host);
  write_blocks(dataset, type, extents, [&](const Put& put) {
    for_each_slab_in_panels(own, panel_columns, [&](const Block& block) {
      fetch(block, host.data());
      executor_.synchronize();
      put(block, host.data());
    });
  });
}

void ResultFile::write_elements(const std::string& path, Index count,
                                const std::function<void(const ElementSink&)>& produce) {
  write_blocks({path, "field elements"}, H5T_NATIVE_UINT64,
               std::array{count, hdf5::words_per_element}, [&](const Put& put) {
                 produce([&](Index first, std::span<const Uint256> piece) {
                   put({{first, first + std::ssize(piece)}, {0, hdf5::words_per_element}},
                       piece.data());
                 });
               });
}

void ResultFile::take_back() {
  for (const BulkDataset& dataset : std::exchange(bulk_datasets_, {}))
    check(H5Ldelete(open(), dataset.name.path.c_str(), H5P_DEFAULT), "H5Ldelete");
}

void ResultFile::finish(const std::vector<Group>& groups, bool complete) {
  if (file_) {
    // Unlike closing, this makes every node send its data to the disk.
    check_written(H5Fflush(file_->get(), H5F_SCOPE_GLOBAL), "flushing the result file");
    file_->close();
    file_.reset();
  }
  executor_.world.barrier();
  if (executor_.world.is_root()) append_records(path_, groups, bulk_datasets_, complete);
  executor_.world.barrier();
}

}  // namespace halogrid
