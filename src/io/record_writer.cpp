#include "io/record_writer.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "io/hdf5.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;

/// Every kind of scalar fits into this in memory: text is a pointer.
using Cell = std::uint64_t;

Handle type_of(const Scalar& scalar) {
  if (std::holds_alternative<bool>(scalar)) return hdf5::boolean_type();
  if (std::holds_alternative<std::string>(scalar)) return hdf5::text_type();
  return {H5Tcopy(std::holds_alternative<Index>(scalar) ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE),
          "H5Tcopy"};
}

Cell cell_of(const Scalar& scalar) {
  Cell cell = 0;
  std::visit(
      [&]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, std::string>) {
          cell = reinterpret_cast<std::uintptr_t>(value.c_str());
        } else {
          std::memcpy(&cell, &value, sizeof(value));
        }
      },
      scalar);
  return cell;
}

void write_attribute(const Handle& file, const std::string& object, const Attribute& attribute) {
  const Handle type = type_of(attribute.value);
  const Handle space = hdf5::new_space({});
  const Handle owner(H5Oopen(file.get(), object.c_str(), H5P_DEFAULT), "H5Oopen");
  const Handle handle(H5Acreate2(owner.get(), attribute.name.c_str(), type.get(), space.get(),
                                 H5P_DEFAULT, H5P_DEFAULT),
                      "H5Acreate2");
  const Cell cell = cell_of(attribute.value);
  check(H5Awrite(handle.get(), type.get(), &cell), "H5Awrite");
}

void write_array(const Handle& file, const DatasetUnits& dataset, hid_t type,
                 const std::vector<Index>& extents, const void* values) {
  const Handle space = hdf5::new_space(extents);
  const Handle links = hdf5::new_link_creation();
  Handle handle(H5Dcreate2(file.get(), dataset.path.c_str(), type, space.get(), links.get(),
                           H5P_DEFAULT, H5P_DEFAULT),
                "H5Dcreate2");
  check(H5Dwrite(handle.get(), type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), "H5Dwrite");
  handle.close();
  write_attribute(file, dataset.path, {"units", dataset.units});
}

void write_ranks(const Handle& file, const std::vector<RankInfo>& ranks) {
  std::vector<std::vector<Attribute>> rows;
  rows.reserve(ranks.size());
  for (const RankInfo& rank : ranks) rows.push_back(rank_columns(rank, std::ssize(rows)));

  const std::vector<Attribute>& columns = rows.front();
  const Handle type(H5Tcreate(H5T_COMPOUND, columns.size() * sizeof(Cell)), "H5Tcreate");
  for (std::size_t c = 0; c < columns.size(); ++c) {
    check(H5Tinsert(type.get(), columns[c].name.c_str(), c * sizeof(Cell),
                    type_of(columns[c].value).get()),
          "H5Tinsert");
  }
  std::vector<Cell> cells;
  for (const std::vector<Attribute>& row : rows) {
    for (const Attribute& column : row) cells.push_back(cell_of(column.value));
  }
  write_array(file, {"ranks", "peak_gbytes_per_second in GB/s; none otherwise"}, type.get(),
              {std::ssize(rows)}, cells.data());
}

template <class T>
void write_series(const Handle& file, const DatasetUnits& dataset, const std::vector<T>& values,
                  std::optional<Index> rows) {
  const Index size = std::ssize(values);
  const std::vector<Index> extents = rows ? std::vector{*rows, size / *rows} : std::vector{size};
  if constexpr (std::is_same_v<T, std::string>) {
    std::vector<const char*> texts;
    std::ranges::transform(values, std::back_inserter(texts),
                           [](const std::string& text) { return text.c_str(); });
    write_array(file, dataset, hdf5::text_type().get(), extents,
                static_cast<const void*>(texts.data()));
  } else {
    write_array(file, dataset, hdf5::native_type<T>(), extents, values.data());
  }
}

void write_group(const Handle& file, const Group& group) {
  const htri_t exists = H5Lexists(file.get(), group.name.c_str(), H5P_DEFAULT);
  check(exists, "H5Lexists");
  if (exists == 0) {
    Handle(H5Gcreate2(file.get(), group.name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
           "H5Gcreate2")
        .close();
  }
  for (const Attribute& attribute : group.record.attributes)
    write_attribute(file, group.name, attribute);
  for (const auto* list : {&group.record.per_rank, &group.record.details}) {
    for (const Series& series : *list) {
      std::visit(
          [&](const auto& values) {
            write_series(file, {group.name + "/" + series.name, series.units}, values, series.rows);
          },
          series.values);
    }
  }
}

}  // namespace

void append_records(const std::filesystem::path& path, const JobRecord& job,
                    const std::vector<DatasetUnits>& bulk_datasets) {
  const Handle access = hdf5::new_file_access();
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.get()), "reopening the result file");
  for (const Attribute& attribute : job.attributes) write_attribute(file, "/", attribute);
  write_ranks(file, job.ranks);
  for (const Group& group : job.groups) write_group(file, group);
  for (const DatasetUnits& dataset : bulk_datasets) {
    write_attribute(file, dataset.path, {"units", dataset.units});
  }
  file.close();
}

}  // namespace halogrid
