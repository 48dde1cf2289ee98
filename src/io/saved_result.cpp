#include "io/saved_result.hpp"

#include <algorithm>
#include <memory>

#include "grid/fingerprint.hpp"
#include "io/input_array.hpp"
#include "io/record_reader.hpp"
#include "io/record_writer.hpp"
#include "io/seal.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;
using hdf5::open_object;

bool is_dataset(const Handle& object) { return H5Iget_type(object.get()) == H5I_DATASET; }

/// This rank's part of it.
std::uint64_t checksum_of(const Handle& dataset, const Communicator& world) {
  const std::vector<Index> extents = hdf5::extents_of(dataset);
  const Handle type(H5Dget_type(dataset.get()), "H5Dget_type");
  const auto element_bytes = static_cast<Index>(H5Tget_size(type.get()));
  if (extents.empty() || extents.size() > 2 || !can_fingerprint(element_bytes))
    throw RunError("a dataset has the wrong shape or type");
  const Range share = Range{0, extents.front()}.part(world.rank(), world.size());
  std::vector<std::uint64_t> values;
  std::uint64_t checksum = 0;
  for_each_slab(extents.size() == 2 ? Block{share, {0, extents.back()}} : Block{{0, 1}, share},
                [&](const Block& block) {
                  const hdf5::Selection selection(dataset, block);
                  check(H5Dread(dataset.get(), type.get(), selection.memory.get(),
                                selection.file.get(), H5P_DEFAULT, sized_for(block, values).data()),
                        "reading a dataset");
                  checksum += fingerprint(block, extents.back(), values.data(), element_bytes);
                });
  return checksum;
}

}  // namespace

SavedResult::SavedResult(const std::filesystem::path& path)
    : path_(path), file_(open_input_file(path)) {
  reading([&] {
    const Handle root = open_object(file_, "/");
    const std::optional<double> version = hdf5::read_number(root, "format_version");
    if (!version) throw InputError("{} is not a result of halogrid", path.string());
    if (*version != format_version) {
      throw InputError("{} has format {}, and this halogrid knows only {}; use a newer halogrid",
                       path.string(), *version, format_version);
    }
    check_seal(path, file_);
    const Record head = read_attributes(root);
    config_ = head.get<std::string>("config");
    complete_ = head.get<bool>("complete");

    paths_ = hdf5::paths_below(root);
    for (const std::string& member : paths_) {
      if (member.find('/') == std::string::npos && member != "ranks") groups_.insert(member);
    }
  });
}

void SavedResult::verify(const Communicator& world) const {
  std::vector<std::uint64_t> found(paths_.size());
  std::vector<std::optional<std::string>> stored(paths_.size());
  agree(world, [&] {
    reading([&] {
      for (std::size_t i = 0; i < paths_.size(); ++i) {
        const Handle object = open_object(file_, paths_[i]);
        const Record record = read_attributes(object);
        if (!is_dataset(object) || !record.has("checksum")) continue;
        stored[i] = record.get<std::string>("checksum");
        found[i] = checksum_of(object, world);
      }
    });
  });
  world.sum_in_place(found);
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    if (stored[i].value_or(hash_text(found[i])) == hash_text(found[i])) continue;
    throw AgreedError(
        fmt::format("{} is damaged: {} does not match its checksum", path_.string(), paths_[i]));
  }
}

std::vector<Group> SavedResult::records(const std::string& group) const {
  std::vector<Group> groups;
  reading([&] {
    for (const std::string& path : paths_) {
      if (path != group && !path.starts_with(group + '/')) continue;
      const Handle object = open_object(file_, path);
      if (is_dataset(object)) continue;
      if (Record record = read_record(object); path == group || !record.attributes.empty())
        groups.push_back({path, std::move(record)});
    }
  });
  return groups;
}

Record SavedResult::attributes_of(const std::string& path) const {
  return read_attributes(open_object(file_, path));
}

History SavedResult::history(const std::string& group) const {
  return reading([&] {
    History history{read_values<Index>(open_object(file_, group + "/history/iteration")),
                    read_values<double>(open_object(file_, group + "/history/residual_norm"))};
    if (history.norms.empty() || history.iterations.size() != history.norms.size())
      throw RunError("the history of {} is incomplete", group);
    return history;
  });
}

bool SavedResult::has(const std::string& path) const {
  return std::ranges::count(paths_, path) > 0;
}

InputValues SavedResult::field(const std::string& path, const GridShape& shape) const {
  const auto array = reading([&] {
    auto opened = std::make_shared<InputArray>(
        file_, path, fmt::format("{}: '{}'", path_.string(), path), Reach::block);
    if (opened->extents() != std::vector{shape.ny, shape.nx})
      throw RunError("{} has the wrong shape", path);
    return opened;
  });
  return {.name = path, .read_array = std::bind_front(&InputArray::read, array)};
}

}  // namespace halogrid
