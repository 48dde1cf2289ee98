#include "io/hdf5.hpp"

#include <array>
#include <vector>

#include "runtime/errors.hpp"

namespace halogrid::hdf5 {

void initialise() { check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "H5Eset_auto2"); }

std::string version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  check(H5get_libversion(&major, &minor, &release), "H5get_libversion");
  return fmt::format("{}.{}.{}", major, minor, release);
}

std::string last_error() {
  std::string cause = "no reason given";
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
    if (error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  // Downwards, so that the innermost error comes last.
  if (H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause) < 0) return "unknown HDF5 error";
  std::erase(cause, '\n');
  return cause;
}

void check(std::int64_t status, std::string_view call) {
  if (status < 0) throw RunError("{} failed: {}", call, last_error());
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1), "H5Tcopy");
  check(H5Tset_size(type.get(), H5T_VARIABLE), "H5Tset_size");
  check(H5Tset_cset(type.get(), H5T_CSET_UTF8), "H5Tset_cset");
  return type;
}

Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_NATIVE_INT8), "H5Tenum_create");
  for (const std::int8_t value : std::array<std::int8_t, 2>{0, 1}) {
    check(H5Tenum_insert(type.get(), value == 0 ? "FALSE" : "TRUE", &value), "H5Tenum_insert");
  }
  return type;
}

Handle new_space(std::span<const Index> extents) {
  if (extents.empty()) return {H5Screate(H5S_SCALAR), "H5Screate"};
  const std::vector<hsize_t> sizes(extents.begin(), extents.end());
  return {H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr),
          "H5Screate_simple"};
}

Handle new_file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "H5Pcreate");
  check(H5Pset_file_locking(access.get(), false, true), "H5Pset_file_locking");
  return access;
}

Handle new_link_creation() {
  Handle creation(H5Pcreate(H5P_LINK_CREATE), "H5Pcreate");
  check(H5Pset_create_intermediate_group(creation.get(), 1), "H5Pset_create_intermediate_group");
  return creation;
}

Selection::Selection(const Handle& dataset, const Block& block)
    : file(H5Dget_space(dataset.get()), "H5Dget_space") {
  const int dimensions = H5Sget_simple_extent_ndims(file.get());
  check(dimensions, "H5Sget_simple_extent_ndims");
  const std::size_t skipped = dimensions == 1 ? 1 : 0;
  const std::array extents{block.rows.size(), block.columns.size()};
  const std::array start{static_cast<hsize_t>(block.rows.begin),
                         static_cast<hsize_t>(block.columns.begin)};
  const std::array count{static_cast<hsize_t>(extents[0]), static_cast<hsize_t>(extents[1])};
  check(H5Sselect_hyperslab(file.get(), H5S_SELECT_SET, &start[skipped], nullptr, &count[skipped],
                            nullptr),
        "H5Sselect_hyperslab");
  // With the same shape on both sides, HDF5 maps chunks whole and not cell by cell.
  memory = new_space(std::span(extents).subspan(skipped));
}

}  // namespace halogrid::hdf5
