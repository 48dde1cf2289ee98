#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/record.hpp"
#include "problem/saved_iterate.hpp"

namespace halogrid {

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
    return reading([&] { return T(attributes_of(group).get<T>(name)); });
  }
  [[nodiscard]] History history(const std::string& group) const;
  [[nodiscard]] bool has(const std::string& path) const;
  /// The values outlive this object.
  [[nodiscard]] InputValues field(const std::string& path, const GridShape& shape) const;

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

  [[nodiscard]] Record attributes_of(const std::string& path) const;

  std::filesystem::path path_;
  hdf5::Handle file_;
  /// Of all objects, in order.
  std::vector<std::string> paths_;
  std::set<std::string> groups_;
  std::string config_;
  bool complete_ = false;
};

}  // namespace halogrid
