#include "io/result_file.hpp"

#include "problem/slab.hpp"
#include "runtime/errors.hpp"

namespace halogrid {

using hdf5::check;
using hdf5::Handle;

ResultFile::ResultFile(const Communicator& world, Device& device,
                       const std::filesystem::path& target, bool overwrite)
    : world_(world), device_(device), draft_(world, target, overwrite) {
  const Handle access = hdf5::new_file_access();
  check(H5Pset_fapl_mpio(access.get(), world.handle(), MPI_INFO_NULL), "H5Pset_fapl_mpio");
  constexpr hsize_t page = 4096;
  check(H5Pset_alignment(access.get(), 16 * page, page), "H5Pset_alignment");
  agree(world, [&] {
    const hid_t file = H5Fcreate(draft_.path().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.get());
    if (file < 0)
      throw InputError("MPI cannot write the output {}: {}", target.string(), hdf5::last_error());
    file_ = Handle(file, "H5Fcreate");
  });
}

void ResultFile::write_blocks(const DatasetUnits& dataset, hid_t type,
                              std::span<const Index> extents,
                              const std::function<void(const Put&)>& produce) {
  const std::string task = fmt::format("writing {} to the result file", dataset.path);
  const Handle space = hdf5::new_space(extents);
  const Handle links = hdf5::new_link_creation();
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE), "H5Pcreate");
  check(H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER), "H5Pset_fill_time");
  Handle handle(H5Dcreate2(file_.get(), dataset.path.c_str(), type, space.get(), links.get(),
                           creation.get(), H5P_DEFAULT),
                task);

  // Each rank's share is one run of the file, so independent writes lose nothing to collective
  // ones.
  produce([&](const Block& block, const void* host) {
    const hdf5::Selection selection(handle, block);
    check(H5Dwrite(handle.get(), type, selection.memory.get(), selection.file.get(), H5P_DEFAULT,
                   host),
          task);
  });
  handle.close();
  bulk_datasets_.push_back(dataset);
}

void ResultFile::write(const DatasetUnits& dataset, hid_t type, std::span<const Index> extents,
                       const Block& own, const Fetch& fetch, Index panel_columns) {
  const Buffer<std::byte> host(device_, slab_cells * static_cast<Index>(H5Tget_size(type)),
                               Memory::host);
  write_blocks(dataset, type, extents, [&](const Put& put) {
    for_each_slab_in_panels(own, panel_columns, [&](const Block& block) {
      fetch(block, host.data());
      device_.synchronize(Stream::main);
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

void ResultFile::publish(const JobRecord& job) {
  // Unlike closing, this makes every node send its data to the disk.
  check(H5Fflush(file_.get(), H5F_SCOPE_GLOBAL), "flushing the result file");
  file_.close();
  world_.barrier();
  if (world_.is_root()) append_records(draft_.path(), job, bulk_datasets_);
  world_.barrier();
  Draft::keep();
  world_.barrier();
  if (world_.is_root()) draft_.publish();
  world_.barrier();
}

}  // namespace halogrid
