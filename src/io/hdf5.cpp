#include "io/hdf5.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "runtime/errors.hpp"

namespace halogrid::hdf5 {
namespace {

template <class Info>
herr_t add_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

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

Handle new_result_access() {
  Handle access = new_file_access();
  constexpr hsize_t page = 4096;
  check(H5Pset_alignment(access.get(), 16 * page, page), "H5Pset_alignment");
  // From this format on, HDF5 keeps checksums of its own structures.
  check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18), "H5Pset_libver_bounds");
  return access;
}

Handle new_parallel_access(MPI_Comm ranks) {
  Handle access = new_result_access();
  check(H5Pset_fapl_mpio(access.get(), ranks, MPI_INFO_NULL), "H5Pset_fapl_mpio");
  return access;
}

Handle open_to_read(const std::filesystem::path& path) {
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, new_file_access().get()),
          fmt::format("opening {}", path.string())};
}

Handle new_link_creation() {
  Handle creation(H5Pcreate(H5P_LINK_CREATE), "H5Pcreate");
  check(H5Pset_create_intermediate_group(creation.get(), 1), "H5Pset_create_intermediate_group");
  return creation;
}

Handle open_object(const Handle& parent, const std::string& path) {
  return {H5Oopen(parent.get(), path.c_str(), H5P_DEFAULT), fmt::format("opening {}", path)};
}

bool is_group(const Handle& object) { return H5Iget_type(object.get()) == H5I_GROUP; }

bool has_link(hid_t file, const std::string& path) {
  const htri_t exists = H5Lexists(file, path.c_str(), H5P_DEFAULT);
  check(exists, "H5Lexists");
  return exists > 0;
}

void require_group(hid_t file, const std::string& path) {
  if (has_link(file, path)) return;
  const Handle creation(H5Pcreate(H5P_GROUP_CREATE), "H5Pcreate");
  // HDF5 1.10 crashes when it copies a group whose attributes have moved out of its header.
  constexpr unsigned most_in_header = 1000;
  check(H5Pset_attr_phase_change(creation.get(), most_in_header, 0), "H5Pset_attr_phase_change");
  Handle(H5Gcreate2(file, path.c_str(), H5P_DEFAULT, creation.get(), H5P_DEFAULT), "H5Gcreate2")
      .close();
}

std::vector<Index> extents_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.get()), "H5Dget_space");
  if (H5Sget_simple_extent_type(space.get()) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int dimensions = H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr);
  check(dimensions, "H5Sget_simple_extent_dims");
  std::vector<Index> extents;
  for (const hsize_t size : std::span(sizes).first(static_cast<std::size_t>(dimensions))) {
    extents.push_back(
        static_cast<Index>(std::min<hsize_t>(size, std::numeric_limits<Index>::max())));
  }
  return extents;
}

std::vector<std::string> member_names(const Handle& group) {
  std::vector<std::string> names;
  check(H5Literate(group.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name, &names),
        "listing a group");
  return names;
}

std::vector<std::string> paths_below(const Handle& group) {
  std::vector<std::string> paths;
  check(H5Lvisit(group.get(), H5_INDEX_NAME, H5_ITER_INC, add_name, &paths), "listing a group");
  return paths;
}

std::vector<std::string> attribute_names(const Handle& object) {
  std::vector<std::string> names;
  check(H5Aiterate2(object.get(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &names),
        "listing attributes");
  return names;
}

bool has_attribute(const Handle& object, const std::string& attribute) {
  const htri_t exists = H5Aexists(object.get(), attribute.c_str());
  check(exists, "H5Aexists");
  return exists > 0;
}

std::optional<double> read_number(const Handle& object, const std::string& attribute) {
  if (!has_attribute(object, attribute)) return std::nullopt;
  const Handle handle(H5Aopen(object.get(), attribute.c_str(), H5P_DEFAULT), "H5Aopen");
  const Handle space(H5Aget_space(handle.get()), "H5Aget_space");
  double value = 0;
  if (H5Sget_simple_extent_npoints(space.get()) != 1 ||
      H5Aread(handle.get(), H5T_NATIVE_DOUBLE, &value) < 0) {
    return std::nullopt;
  }
  return value;
}

Selection::Selection(const Handle& dataset, const Block& block, const Axes& axes)
    : file(H5Dget_space(dataset.get()), "H5Dget_space") {
  const int dimensions = H5Sget_simple_extent_ndims(file.get());
  check(dimensions, "H5Sget_simple_extent_ndims");
  std::vector<hsize_t> start(static_cast<std::size_t>(dimensions), 0);
  std::vector<hsize_t> count(start.size(), 1);
  std::size_t axis = axes.first;
  const auto select = [&](Range range) {
    start.at(axis) = static_cast<hsize_t>(range.begin);
    count.at(axis++) = static_cast<hsize_t>(range.size());
  };
  if (axes.count.value_or(start.size()) == 2) select(block.rows);
  select(block.columns);
  check(
      H5Sselect_hyperslab(file.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr),
      "H5Sselect_hyperslab");
  // With the same shape on both sides, HDF5 maps chunks whole and not cell by cell.
  memory = Handle(H5Screate_simple(dimensions, count.data(), nullptr), "H5Screate_simple");
}

}  // namespace halogrid::hdf5
