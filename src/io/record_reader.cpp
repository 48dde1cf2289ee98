#include "io/record_reader.hpp"

#include <memory>

#include "problem/saved_iterate.hpp"
#include "runtime/column_of.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;

std::string take_text(char* text) {
  const std::unique_ptr<void, herr_t (*)(void*)> owner(text, H5free_memory);
  return text == nullptr ? "" : text;
}

std::optional<Scalar> read_scalar(const Handle& attribute) {
  const Handle space(H5Aget_space(attribute.get()), "H5Aget_space");
  const Handle type(H5Aget_type(attribute.get()), "H5Aget_type");
  const auto read = [&](hid_t as, auto value) {
    check(H5Aread(attribute.get(), as, static_cast<void*>(&value)), "reading an attribute");
    return value;
  };
  if (H5Sget_simple_extent_npoints(space.get()) != 1) return std::nullopt;
  if (H5Tis_variable_str(type.get()) > 0)
    return take_text(read(type.get(), static_cast<char*>(nullptr)));
  switch (H5Tget_class(type.get())) {
    case H5T_ENUM:
      return read(H5T_NATIVE_INT, 0) != 0;
    case H5T_INTEGER:
      return read(H5T_NATIVE_INT64, Index{0});
    case H5T_FLOAT:
      return read(H5T_NATIVE_DOUBLE, 0.0);
    default:
      return std::nullopt;
  }
}

template <class T>
Handle memory_type() {
  if constexpr (std::is_same_v<T, std::string>) {
    return hdf5::text_type();
  } else {
    return {H5Tcopy(hdf5::native_type<T>()), "H5Tcopy"};
  }
}

template <class T>
std::vector<T> read_vector(const Handle& dataset, const Handle& type) {
  if constexpr (std::is_same_v<T, std::string>) {
    return column_of(read_vector<char*>(dataset, type), take_text);
  } else {
    constexpr Index longest = 2 * (History::most_checks + 1);
    const std::vector<Index> extents = hdf5::extents_of(dataset);
    if (extents.size() != 1 || extents.front() > longest)
      throw RunError("a dataset has the wrong shape");
    std::vector<T> values(static_cast<std::size_t>(extents.front()));
    check(H5Dread(dataset.get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  static_cast<void*>(values.data())),
          "reading a dataset");
    return values;
  }
}

template <class T>
std::vector<T> read_column(const Handle& table, const char* name) {
  const Handle column = memory_type<T>();
  const Handle row(H5Tcreate(H5T_COMPOUND, H5Tget_size(column.get())), "H5Tcreate");
  check(H5Tinsert(row.get(), name, 0, column.get()), "H5Tinsert");
  return read_vector<T>(table, row);
}

decltype(Series::values) read_series(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset.get()), "H5Dget_type");
  if (H5Tget_class(type.get()) == H5T_INTEGER) return read_values<Index>(dataset);
  if (H5Tget_class(type.get()) == H5T_FLOAT) return read_values<double>(dataset);
  return read_values<std::string>(dataset);
}

}  // namespace

Record read_attributes(const Handle& object) {
  Record record;
  for (const std::string& name : hdf5::attribute_names(object)) {
    const Handle attribute(H5Aopen(object.get(), name.c_str(), H5P_DEFAULT), "H5Aopen");
    if (std::optional<Scalar> value = read_scalar(attribute))
      record.attributes.push_back({name, std::move(*value)});
  }
  return record;
}

Record read_record(const Handle& group) {
  Record record = read_attributes(group);
  for (const std::string& name : hdf5::member_names(group)) {
    const Handle member = hdf5::open_object(group, name);
    const Record about = read_attributes(member);
    if (about.has("per_rank"))
      record.per_rank.push_back({name, about.text("units"), read_series(member)});
  }
  return record;
}

std::vector<RankInfo> read_ranks(const Handle& table) {
  std::vector<RankInfo> ranks =
      column_of(read_column<std::string>(table, "host"),
                [](const std::string& host) { return RankInfo{host, "", {}}; });
  if (ranks.empty()) throw RunError("it has no ranks");
  const auto cores = read_column<std::string>(table, "cores");
  const auto threads = read_column<Index>(table, "threads");
  const auto ordinals = read_column<Index>(table, "gpu_index");
  const auto names = read_column<std::string>(table, "gpu_name");
  const auto uuids = read_column<std::string>(table, "gpu_uuid");
  const auto pci_ids = read_column<std::string>(table, "gpu_pci_id");
  const auto peaks = read_column<double>(table, "peak_gbytes_per_second");
  for (std::size_t r = 0; r < ranks.size(); ++r) {
    ranks[r].cores = cores[r];
    ranks[r].device = {.is_gpu = !names[r].empty(),
                       .name = names[r],
                       .uuid = uuids[r],
                       .pci_id = pci_ids[r],
                       .ordinal = static_cast<int>(ordinals[r]),
                       .host_threads = static_cast<int>(threads[r]),
                       .compute_capability = "",
                       .peak_gbytes_per_second = peaks[r]};
  }
  return ranks;
}

template <class T>
std::vector<T> read_values(const Handle& dataset) {
  return read_vector<T>(dataset, memory_type<T>());
}

template std::vector<Index> read_values(const Handle&);
template std::vector<double> read_values(const Handle&);
template std::vector<std::string> read_values(const Handle&);

}  // namespace halogrid
