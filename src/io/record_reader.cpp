#include "io/record_reader.hpp"

#include <memory>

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
std::vector<T> read_vector(const Handle& dataset, hid_t type) {
  // Twice the longest history.
  constexpr Index longest = 20'000'002;
  const std::vector<Index> extents = hdf5::extents_of(dataset);
  if (extents.size() != 1 || extents.front() > longest)
    throw RunError("a dataset has the wrong shape");
  std::vector<T> values(static_cast<std::size_t>(extents.front()));
  check(H5Dread(dataset.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                static_cast<void*>(values.data())),
        "reading a dataset");
  return values;
}

decltype(Series::values) read_series(const Handle& dataset) {
  const Handle type(H5Dget_type(dataset.get()), "H5Dget_type");
  if (H5Tget_class(type.get()) == H5T_INTEGER) return read_values<Index>(dataset);
  if (H5Tget_class(type.get()) == H5T_FLOAT) return read_values<double>(dataset);
  std::vector<std::string> texts;
  for (char* text : read_vector<char*>(dataset, hdf5::text_type().get()))
    texts.push_back(take_text(text));
  return texts;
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
      record.per_rank.push_back({name, about.get<std::string>("units"), read_series(member)});
  }
  return record;
}

template <class T>
std::vector<T> read_values(const Handle& dataset) {
  return read_vector<T>(dataset, hdf5::native_type<T>());
}

template std::vector<Index> read_values(const Handle&);
template std::vector<double> read_values(const Handle&);

}  // namespace halogrid
