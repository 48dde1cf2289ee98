#include "io/saved_array.hpp"

#include "grid/block_arrays.hpp"
#include "grid/fingerprint.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;

Handle open_for_rows(const Handle& file, const std::string& path) {
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS), "H5Pcreate");
  // Holds a whole row of chunks, in case the result has been compressed.
  constexpr std::size_t slots = 10007;
  constexpr std::size_t cache_bytes = std::size_t{256} << 20;
  check(H5Pset_chunk_cache(access.get(), slots, cache_bytes, 1), "H5Pset_chunk_cache");
  return {H5Dopen2(file.get(), path.c_str(), access.get()), fmt::format("opening {}", path)};
}

Index bytes_of(const Handle& type) { return static_cast<Index>(H5Tget_size(type.get())); }

}  // namespace

SavedArray::SavedArray(const Handle& file, const std::string& path)
    : path_(path),
      dataset_(open_for_rows(file, path)),
      type_(H5Dget_type(dataset_.get()), "H5Dget_type") {
  const std::vector<Index> extents = hdf5::extents_of(dataset_);
  const H5T_class_t kind = H5Tget_class(type_.get());
  if (extents.empty() || extents.size() > 2 || !can_fingerprint(bytes_of(type_)) ||
      (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)) {
    throw RunError("{} has the wrong shape or type", path);
  }
  whole_ = {{0, extents.size() == 2 ? extents.front() : 1}, {0, extents.back()}};
}

void SavedArray::add(const Block& block) {
  const hdf5::Selection selection(dataset_, block);
  check(H5Dread(dataset_.get(), type_.get(), selection.memory.get(), selection.file.get(),
                H5P_DEFAULT, sized_for(block, values_).data()),
        fmt::format("reading {}", path_));
  checksum_ += fingerprint(block, whole_.columns.size(), values_.data(), bytes_of(type_));
}

std::span<const double> SavedArray::read(const Block& block) {
  add(block);
  const auto count = static_cast<std::size_t>(block.cells());
  check(H5Tconvert(type_.get(), H5T_NATIVE_DOUBLE, count, values_.data(), nullptr, H5P_DEFAULT),
        fmt::format("reading {}", path_));
  return {values_.data(), count};
}

}  // namespace halogrid
