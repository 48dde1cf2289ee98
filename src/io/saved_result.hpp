#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/record.hpp"
#include "io/record_reader.hpp"
#include "io/saved_grid.hpp"
#include "problem/saved_iterate.hpp"
#include "runtime/communicator.hpp"

namespace halogrid {

/// A block of a dataset, and of another of its shape if there is one. A vector is a single row.
struct SavedSlab {
  Block whole;
  Block block;
  std::span<const double> values;
  std::span<const double> others;
};

/// An earlier job's result file. Whatever is wrong with it becomes an InputError. Only `verify` is
/// collective.
class SavedResult {
 public:
  explicit SavedResult(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::string& config() const { return config_; }
  [[nodiscard]] bool is_complete() const { return complete_; }
  /// The workloads' groups.
  [[nodiscard]] const std::set<std::string>& groups() const { return groups_; }

  /// Reads every dataset, and throws an AgreedError that names one whose checksum is wrong.
  void verify(const Communicator& world) const;

  /// The group and those within it, without their details.
  [[nodiscard]] std::vector<Group> records(const std::string& group) const;
  template <class T>
  [[nodiscard]] T attribute(const std::string& group, const std::string& name) const {
    return reading([&] { return T(attributes(group).get<T>(name)); });
  }
  [[nodiscard]] Record attributes(const std::string& path) const;
  /// All that `--json` prints of a job.
  [[nodiscard]] JobRecord summary() const;
  [[nodiscard]] std::vector<RankInfo> ranks(const std::string& path) const;
  /// A short vector of numbers or texts.
  template <class T>
  [[nodiscard]] std::vector<T> values(const std::string& path) const {
    return reading([&] { return read_values<T>(hdf5::open_object(file_, path)); });
  }
  [[nodiscard]] History history(const std::string& group) const;
  [[nodiscard]] bool has(const std::string& path) const;
  /// The values outlive this object.
  [[nodiscard]] InputValues field(const std::string& path, const GridShape& shape) const;
  [[nodiscard]] std::optional<SavedGrid> grid(const std::string& group) const;

  /// Reads one dataset, or two in step, in storage order. Then it compares their checksums, unless
  /// another program has edited the file.
  void scan(const std::string& path, const std::optional<std::string>& other,
            const std::function<void(const SavedSlab&)>& visit) const;

 private:
  /// Turns HDF5's failures into the verdict that the file is damaged.
  template <class Read>
  [[nodiscard]] auto reading(const Read& read) const {
    try {
      return read();
    } catch (const RunError& error) {
      throw InputError("{} is damaged: {}", path_.string(), error.what());
    }
  }

  std::filesystem::path path_;
  hdf5::Handle file_;
  /// Of all objects.
  std::set<std::string> paths_;
  std::set<std::string> groups_;
  std::string config_;
  bool complete_ = false;
  bool is_sealed_ = false;
};

}  // namespace halogrid
