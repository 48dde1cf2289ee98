#include "io/input_array.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

#include <unistd.h>

#include "device/vectorised.hpp"
#include "grid/block_arrays.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr std::size_t usual_cache_bytes = std::size_t{64} << 20U;
constexpr std::size_t cache_slots = 10007;
constexpr int deepest_nesting = 4;

/// For HDF5's calls that fill a buffer with text and return its length.
template <class Get>
std::string text_from(Get get, const char* call) {
  const ssize_t length = get(nullptr, 0);
  check(length, call);
  std::string text(static_cast<std::size_t>(length), '\0');
  check(get(text.data(), text.size() + 1), call);
  return text;
}

/// Looks where HDF5 looks for a source of a virtual dataset in the file `own`.
std::optional<std::filesystem::path> locate_source(const std::filesystem::path& name,
                                                   const std::filesystem::path& own) {
  const std::filesystem::path relative = name.is_absolute() ? name.filename() : name;
  const char* prefix = std::getenv("HDF5_VDS_PREFIX");
  const std::filesystem::path beside = own.parent_path() / relative;
  for (const std::filesystem::path& path :
       {name.is_absolute() ? name : "", prefix != nullptr ? prefix / relative : "", beside,
        relative, std::filesystem::canonical(own).parent_path() / relative}) {
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  return std::nullopt;
}

/// netCDF adds a leading axis of length 1 for the time, Fortran a trailing one, and MATLAB has no
/// vectors. Returns the number of leading axes that it has dropped.
std::size_t drop_unit_axes(std::vector<Index>& extents, std::size_t wanted) {
  std::size_t leading = 0;
  for (; extents.size() > wanted && extents.front() == 1; ++leading) extents.erase(extents.begin());
  while (extents.size() > wanted && extents.back() == 1) extents.pop_back();
  return leading;
}

hid_t memory_type_for(const Handle& stored, Reach reach, std::string_view label) {
  const H5T_class_t kind = H5Tget_class(stored.get());
  if (reach == Reach::rows_of_words) {
    if (kind != H5T_INTEGER || H5Tget_size(stored.get()) != sizeof(std::uint64_t))
      throw InputError("{} must hold 64-bit integers, in the shape (n, 4)", label);
    return H5Tget_sign(stored.get()) == H5T_SGN_NONE ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
  }
  // h5py's booleans are an enumeration.
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
    throw InputError("{} must hold real numbers", label);
  return H5Tequal(stored.get(), H5T_NATIVE_FLOAT) > 0 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

/// The chunks that one read takes in side by side.
std::size_t chunks_in_reach(Reach reach, hsize_t chunk_columns) {
  if (reach == Reach::rows_of_words)
    return static_cast<std::size_t>(
        ceil_div(hdf5::words_per_element, static_cast<Index>(chunk_columns)));
  return reach == Reach::neighbours ? 3 : 1;
}

/// Where `values` holds them as f32 until they are widened.
std::span<std::byte> upper_half(std::span<double> values) {
  return std::as_writable_bytes(values).last(values.size_bytes() / 2);
}

/// Many times as fast as HDF5's conversion, and needs no second array.
void widen_upper_half(std::span<double> values) {
  cpu::vectorised([values] {
    const std::byte* singles = upper_half(values).data();
    // A batch is taken out before it is written, which may be over itself but never over the next.
    // GCC takes a larger one through the stack in parts, and loading it whole then stalls.
    std::array<float, 4> batch{};
    const auto widen = [&](std::size_t first, std::size_t count) {
      std::memcpy(batch.data(), singles + first * sizeof(float), count * sizeof(float));
#pragma omp simd
      for (std::size_t i = 0; i < count; ++i) values[first + i] = static_cast<double>(batch[i]);
    };
    const std::size_t rest = values.size() % batch.size();
    for (std::size_t first = 0; first < values.size() - rest; first += batch.size())
      widen(first, batch.size());
    widen(values.size() - rest, rest);
  });
}

}  // namespace

InputArray::InputArray(const Handle& file, const std::string& name, std::string label, Reach reach,
                       int nesting)
    : label_(std::move(label)) {
  open(file, name, usual_cache_bytes);
  const Handle type(H5Dget_type(dataset_.get()), "H5Dget_type");
  memory_type_ = memory_type_for(type, reach, label_);
  extents_ = hdf5::extents_of(dataset_);
  axes_.first = drop_unit_axes(extents_, reach == Reach::faces ? 1 : 2);
  axes_.count = extents_.size();
  packing_ = Packing(dataset_);
  files_.emplace_back(text_from(
      [&](char* text, std::size_t size) { return H5Fget_name(dataset_.get(), text, size); },
      "H5Fget_name"));

  const Handle creation(H5Dget_create_plist(dataset_.get()), "H5Dget_create_plist");
  const H5D_layout_t layout = H5Pget_layout(creation.get());
  if (layout == H5D_VIRTUAL) find_virtual_sources(creation, nesting);
  find_raw_files(creation);
  if (extents_.size() == 2 && H5Tequal(type.get(), memory_type_) > 0)
    plain_ = PlainStorage::of(dataset_);
  if (layout != H5D_CHUNKED || extents_.size() != 2) return;

  check_filters(creation);
  std::array<hsize_t, H5S_MAX_RANK> sides{};
  const int dimensions = H5Pget_chunk(creation.get(), H5S_MAX_RANK, sides.data());
  check(dimensions, "H5Pget_chunk");
  const hsize_t chunk_columns = sides.at(axes_.first + 1);
  // A panel's row of chunks stays in the cache, so that each is unpacked only once.
  const std::size_t chunk_bytes = std::reduce(sides.begin(), sides.begin() + dimensions,
                                              hsize_t{H5Tget_size(type.get())}, std::multiplies());
  panel_columns_ = static_cast<Index>(
      chunk_columns *
      std::clamp<std::size_t>(usual_cache_bytes / 2 / chunk_bytes, 1, cache_slots / 4));
  const std::size_t least_cache_bytes = chunk_bytes * chunks_in_reach(reach, chunk_columns);
  if (least_cache_bytes > usual_cache_bytes) open(file, name, least_cache_bytes);
}

void InputArray::open(const Handle& file, const std::string& name, std::size_t cache_bytes) {
  // While the dataset is open, it keeps the cache that it has.
  dataset_ = Handle();
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS), "H5Pcreate");
  check(H5Pset_chunk_cache(access.get(), cache_slots, cache_bytes, H5D_CHUNK_CACHE_W0_DEFAULT),
        "H5Pset_chunk_cache");
  const hid_t dataset = H5Dopen2(file.get(), name.c_str(), access.get());
  if (dataset < 0)
    throw InputError("{} cannot be opened as a dataset: {}", label_, hdf5::last_error());
  dataset_ = Handle(dataset, "H5Dopen2");
}

void InputArray::check_filters(const Handle& creation) const {
  const int filters = H5Pget_nfilters(creation.get());
  check(filters, "H5Pget_nfilters");
  for (int i = 0; i < filters; ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation.get(), static_cast<unsigned>(i), nullptr,
                                               nullptr, nullptr, name.size(), name.data(), nullptr);
    check(filter, "H5Pget_filter2");
    if (H5Zfilter_avail(filter) > 0) continue;
    throw InputError("{} is packed with the filter '{}', which this HDF5 lacks; save it with gzip",
                     label_, name.data());
  }
}

// HDF5 silently reads zeros from a source that it cannot find.
void InputArray::find_virtual_sources(const Handle& creation, int nesting) {
  std::size_t count = 0;
  check(H5Pget_virtual_count(creation.get(), &count), "H5Pget_virtual_count");
  const std::filesystem::path own = files_.front();
  for (std::size_t i = 0; i < count; ++i) {
    const std::filesystem::path name = text_from(
        [&](char* text, std::size_t size) {
          return H5Pget_virtual_filename(creation.get(), i, text, size);
        },
        "H5Pget_virtual_filename");
    const std::string dataset = text_from(
        [&](char* text, std::size_t size) {
          return H5Pget_virtual_dsetname(creation.get(), i, text, size);
        },
        "H5Pget_virtual_dsetname");
    const std::string label =
        fmt::format("{} is virtual, and its source '{}' in {}", label_, dataset, name.string());
    const std::optional<std::filesystem::path> path = name == "." ? own : locate_source(name, own);
    if (!path) throw InputError("{} is missing", label);
    if (nesting == deepest_nesting) throw InputError("{} is nested too deeply", label);
    const InputArray source(open_input_file(*path), dataset, label, Reach::block, nesting + 1);
    files_.push_back(*path);
    files_.insert(files_.end(), source.files().begin(), source.files().end());
  }
}

// It also reads zeros beyond the end of a raw file.
void InputArray::find_raw_files(const Handle& creation) {
  const int count = H5Pget_external_count(creation.get());
  check(count, "H5Pget_external_count");
  hsize_t bytes_left = count > 0 ? H5Dget_storage_size(dataset_.get()) : 0;
  for (int i = 0; i < count; ++i) {
    std::array<char, PATH_MAX> name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    check(H5Pget_external(creation.get(), static_cast<unsigned>(i), name.size() - 1, name.data(),
                          &offset, &bytes),
          "H5Pget_external");
    bytes = std::min(bytes, bytes_left);
    bytes_left -= bytes;
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(name.data(), error);
    if (error || size < static_cast<hsize_t>(offset) + bytes) {
      throw InputError("{} is stored in {}, which is missing or cut short", label_, name.data());
    }
    files_.emplace_back(name.data());
  }
}

std::optional<double> InputArray::only_value() const {
  if (std::ranges::count(extents_, 1) < std::ssize(extents_)) return std::nullopt;
  double value = 0;
  read_selection(H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, &value);
  packing_.unpack({&value, 1}, label_);
  return value;
}

void InputArray::read(const Block& block, std::span<double> values) const {
  if (block.cells() == 0) return;
  values = values.first(static_cast<std::size_t>(block.cells()));
  const bool single = memory_type_ == H5T_NATIVE_FLOAT;
  const std::span<std::byte> stored = single ? upper_half(values) : std::as_writable_bytes(values);
  if (plain_ && is_one_run(block, extents_[1])) {
    const Index first = block.rows.begin * extents_[1] + block.columns.begin;
    plain_->read(first * (single ? size_of<float> : size_of<double>), stored, label_);
  } else {
    const hdf5::Selection selection(dataset_, block, axes_);
    read_selection(memory_type_, selection.memory.get(), selection.file.get(), stored.data());
  }
  if (single) widen_upper_half(values);
  packing_.unpack(values, label_);
}

void InputArray::read_words(Range rows, std::span<std::byte> words) const {
  if (plain_) {
    plain_->read(rows.begin * extents_[1] * size_of<std::uint64_t>, words, label_);
    return;
  }
  const hdf5::Selection selection(dataset_, {rows, {0, extents_[1]}}, axes_);
  read_selection(memory_type_, selection.memory.get(), selection.file.get(), words.data());
}

void InputArray::read_selection(hid_t type, hid_t memory_space, hid_t file_space,
                                void* values) const {
  if (H5Dread(dataset_.get(), type, memory_space, file_space, H5P_DEFAULT, values) < 0) {
    throw InputError("{} cannot be read: {}", label_, hdf5::last_error());
  }
}

Handle open_input_file(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0)
    throw InputError("cannot read the input {}: {}", path.string(), errno_text());
  if (!std::filesystem::is_regular_file(path))
    throw InputError("the input {} is not a file", path.string());
  const Handle file_access = hdf5::new_file_access();
  // HDF5 reads this much for each cell of a column.
  constexpr std::size_t sieve_bytes = 4096;
  check(H5Pset_sieve_buf_size(file_access.get(), sieve_bytes), "H5Pset_sieve_buf_size");
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access.get());
  if (file < 0)
    throw InputError("{} is not a readable HDF5 file: {}", path.string(), hdf5::last_error());
  return {file, "H5Fopen"};
}

}  // namespace halogrid
