#include "io/record_writer.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "grid/fingerprint.hpp"
#include "io/hdf5.hpp"
#include "io/seal.hpp"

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
  const Handle owner = hdf5::open_object(file, object);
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
    const std::uint64_t checksum = fingerprint(0, std::as_bytes(std::span(values)), size_of<T>);
    write_attribute(file, dataset.path, {"checksum", hash_text(checksum)});
  }
}

void write_group(const Handle& file, const Group& group) {
  hdf5::require_group(file.get(), group.name);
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
  for (const Series& series : group.record.per_rank)
    write_attribute(file, group.name + "/" + series.name, {"per_rank", true});
}

void copy_object(const Handle& from, const std::string& name, const Handle& to,
                 const std::string& new_name) {
  check(H5Ocopy(from.get(), name.c_str(), to.get(), new_name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
        fmt::format("copying {} to the result file", name));
}

}  // namespace

void create_result(const std::filesystem::path& path, const JobRecord& head,
                   const std::filesystem::path& earlier, const std::set<std::string>& carried) {
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, hdf5::new_result_access().get()),
              "creating the result file");
  for (const Attribute& attribute : head.attributes) write_attribute(file, "/", attribute);
  write_attribute(file, "/", {"complete", false});
  write_ranks(file, head.ranks);
  if (!carried.empty()) {
    const Handle source = hdf5::open_to_read(earlier);
    for (const std::string& group : carried) {
      copy_object(source, group, file, group);
      // Its values for each rank are not those of this job's ranks.
      if (!hdf5::has_link(file.get(), group + "/ranks"))
        copy_object(source, "ranks", file, group + "/ranks");
    }
  }
  file.close();
}

void append_records(const std::filesystem::path& path, const std::vector<Group>& groups,
                    const std::vector<BulkDataset>& bulk_datasets, bool complete) {
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, hdf5::new_result_access().get()),
              "reopening the result file");
  for (const Group& group : groups) write_group(file, group);
  for (const auto& [dataset, checksum] : bulk_datasets) {
    write_attribute(file, dataset.path, {"units", dataset.units});
    write_attribute(file, dataset.path, {"checksum", hash_text(checksum)});
  }
  if (complete) {
    check(H5Adelete(file.get(), "complete"), "H5Adelete");
    write_attribute(file, "/", {"complete", true});
  }
  file.close();
  seal(path);
}

}  // namespace halogrid
