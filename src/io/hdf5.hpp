#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <hdf5.h>

#include "grid/shape.hpp"

namespace halogrid::hdf5 {

/// Stops HDF5 from printing its own errors. Call it before anything else here.
void initialise();

std::string version();

/// The cause of the last call's failure, in HDF5's words.
std::string last_error();

/// Throws a RunError that names `call` if `status` is negative.
void check(std::int64_t status, std::string_view call);

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  /// Takes the result of `call`, and checks it.
  Handle(hid_t id, std::string_view call) : id_(id) { check(id, call); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ != H5I_INVALID_HID) H5Idec_ref(id_);
  }

  [[nodiscard]] hid_t get() const { return id_; }

  /// Unlike the destructor, reports a failure. Closing a file or dataset may still write.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), "closing an HDF5 object"); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) {
    return H5T_NATIVE_FLOAT;
  } else if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return H5T_NATIVE_UINT32;
  } else {
    static_assert(std::is_same_v<T, std::int64_t>);
    return H5T_NATIVE_INT64;
  }
}

/// A field element is a row of this many uint64, least significant first.
inline constexpr Index words_per_element = 4;
static_assert(std::endian::native == std::endian::little,
              "elements are saved as they lie in memory");

/// UTF-8 of any length, which h5py reads as `str`.
Handle text_type();

/// The enumeration that h5py reads as `bool`.
Handle boolean_type();

/// An array, or a scalar if `extents` is empty.
Handle new_space(std::span<const Index> extents);

/// Without file locks, which fail on Lustre and NFS.
Handle new_file_access();

/// The same for writing a result, alone or together.
Handle new_result_access();
Handle new_parallel_access(MPI_Comm ranks);

/// A file that halogrid has written, for this rank alone.
Handle open_to_read(const std::filesystem::path& path);

/// Creates the groups on the way to a new object.
Handle new_link_creation();

/// A group or a dataset.
Handle open_object(const Handle& parent, const std::string& path);

bool is_group(const Handle& object);

bool has_link(hid_t file, const std::string& path);

/// Creates it unless it is there.
void require_group(hid_t file, const std::string& path);

/// Empty for a scalar.
std::vector<Index> extents_of(const Handle& dataset);

std::vector<std::string> member_names(const Handle& group);
/// Of the members at any depth. A group comes before its own.
std::vector<std::string> paths_below(const Handle& group);
std::vector<std::string> attribute_names(const Handle& object);

/// Nothing unless the object has this attribute, and it is one real number.
std::optional<double> read_number(const Handle& object, const std::string& attribute);

bool has_attribute(const Handle& object, const std::string& attribute);

/// The axes of a dataset that count, where all others have length 1.
struct Axes {
  std::size_t first = 0;
  /// 1 or 2; by default, all.
  std::optional<std::size_t> count;
};

/// The spaces for moving `block` between a dataset and an array. A vector is a single row.
struct Selection {
  Selection(const Handle& dataset, const Block& block, const Axes& axes = {});
  Handle memory;
  Handle file;
};

}  // namespace halogrid::hdf5
