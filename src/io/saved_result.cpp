#include "io/saved_result.hpp"

#include <algorithm>
#include <memory>

#include "io/input_array.hpp"
#include "io/record_reader.hpp"
#include "io/record_writer.hpp"
#include "io/saved_array.hpp"
#include "io/seal.hpp"

namespace halogrid {
namespace {

using hdf5::Handle;
using hdf5::open_object;

/// This rank's part of it.
std::uint64_t checksum_of(SavedArray array, const Communicator& world) {
  Block share = array.whole();
  Range& divided = share.rows.size() > 1 ? share.rows : share.columns;
  divided = divided.part(world.rank(), world.size());
  for_each_slab(share, [&](const Block& block) { array.add(block); });
  return array.checksum();
}

void compare_checksum(const std::string& path, const std::string& stored, std::uint64_t found) {
  if (!stored.empty() && stored != hash_text(found))
    throw RunError("{} does not match its checksum", path);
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
    is_sealed_ = check_seal(path, file_);
    const Record head = read_attributes(root);
    config_ = head.get<std::string>("config");
    complete_ = head.get<bool>("complete");

    for (const std::string& member : hdf5::paths_below(root)) {
      paths_.insert(member);
      if (member.find('/') == std::string::npos && member != "ranks") groups_.insert(member);
    }
  });
}

void SavedResult::verify(const Communicator& world) const {
  std::vector<std::pair<std::string, std::string>> stored;
  std::vector<std::uint64_t> found;
  agree(world, [&] {
    reading([&] {
      for (const std::string& path : paths_) {
        const Handle object = open_object(file_, path);
        const Record record = read_attributes(object);
        if (hdf5::is_group(object) || !record.has("checksum")) continue;
        stored.emplace_back(path, record.get<std::string>("checksum"));
        found.push_back(checksum_of(SavedArray(file_, path), world));
      }
    });
  });
  world.sum_in_place(found);
  agree(world, [&] {
    reading([&] {
      for (std::size_t i = 0; const auto& [path, checksum] : stored)
        compare_checksum(path, checksum, found[i++]);
    });
  });
}

std::vector<Group> SavedResult::records(const std::string& group) const {
  std::vector<Group> groups;
  reading([&] {
    for (auto path = paths_.lower_bound(group); path != paths_.end() && path->starts_with(group);
         ++path) {
      if (*path != group && !path->starts_with(group + '/')) continue;
      const Handle object = open_object(file_, *path);
      if (!hdf5::is_group(object)) continue;
      if (Record record = read_record(object); *path == group || !record.attributes.empty())
        groups.push_back({*path, std::move(record)});
    }
  });
  return groups;
}

Record SavedResult::attributes(const std::string& path) const {
  return reading([&] { return read_attributes(open_object(file_, path)); });
}

JobRecord SavedResult::summary() const {
  JobRecord job{.attributes = attributes("/").attributes, .ranks = ranks("ranks"), .groups = {}};
  job.attributes.push_back({"output", path_.string()});
  for (const std::string& group : groups_)
    std::ranges::move(records(group), std::back_inserter(job.groups));
  return job;
}

std::vector<RankInfo> SavedResult::ranks(const std::string& path) const {
  return reading([&] { return read_ranks(open_object(file_, path)); });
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

bool SavedResult::has(const std::string& path) const { return paths_.contains(path); }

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

std::optional<SavedGrid> SavedResult::grid(const std::string& group) const {
  return reading([&] { return find_grid(open_object(file_, group)); });
}

void SavedResult::scan(const std::string& path, const std::optional<std::string>& other,
                       const std::function<void(const SavedSlab&)>& visit) const {
  reading([&] {
    SavedArray first(file_, path);
    const Block whole = first.whole();
    std::optional<SavedArray> second;
    if (other && second.emplace(file_, *other).whole() != whole)
      throw RunError("{} and {} differ in shape", path, *other);
    for_each_slab(whole, [&](const Block& block) {
      visit({whole, block, first.read(block),
             second ? second->read(block) : std::span<const double>()});
    });
    if (!is_sealed_) return;
    compare_checksum(path, attributes(path).text("checksum"), first.checksum());
    if (other && second)
      compare_checksum(*other, attributes(*other).text("checksum"), second->checksum());
  });
}

}  // namespace halogrid
