#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "device/rank_info.hpp"
#include "runtime/errors.hpp"
#include "runtime/index.hpp"

namespace halogrid {

using Scalar = std::variant<bool, Index, double, std::string>;

struct Attribute {
  std::string name;
  Scalar value;
};

/// A short dataset that the root rank holds whole.
struct Series {
  std::string name;
  std::string units;
  std::variant<std::vector<Index>, std::vector<double>, std::vector<std::string>> values;
  /// If there are any, the values are a table with this many rows.
  std::optional<Index> rows = {};
};

/// All that a workload reports, apart from its bulk datasets.
struct Record {
  std::vector<Attribute> attributes;
  /// A value for each rank.
  std::vector<Series> per_rank;
  /// In the result file, but too long for the summary.
  std::vector<Series> details;

  [[nodiscard]] bool has(const std::string& name) const {
    return std::ranges::count(attributes, name, &Attribute::name) > 0;
  }

  /// The record must have one.
  void set_status(const std::string& status) {
    std::ranges::find(attributes, "status", &Attribute::name)->value = status;
  }

  /// An attribute of any type, as text. Empty if there is none.
  [[nodiscard]] std::string text(const std::string& name) const;
  /// NaN unless there is such an attribute, and it is a number.
  [[nodiscard]] double number(const std::string& name) const;

  /// Throws a RunError if there is no such attribute of this type.
  template <class T>
  [[nodiscard]] const T& get(const std::string& name) const {
    const auto found = std::ranges::find(attributes, name, &Attribute::name);
    const T* value = found == attributes.end() ? nullptr : std::get_if<T>(&found->value);
    if (value == nullptr) throw RunError("the attribute '{}' is missing", name);
    return *value;
  }
};

struct Group {
  /// A group within another comes after it, and has a slash in its name.
  std::string name;
  Record record;
};

struct JobRecord {
  std::vector<Attribute> attributes;
  std::vector<RankInfo> ranks;
  std::vector<Group> groups;
};

/// Of a command's first, second or later use in a job.
std::string group_name(const std::string& command, int use);

/// As 16 hexadecimal digits.
std::string hash_text(std::uint64_t hash);

/// The columns of a rank's row in the table of ranks.
std::vector<Attribute> rank_columns(const RankInfo& rank, Index number);

/// One JSON object, laid out like the result file. Numbers that are not finite become null.
std::string to_json(const JobRecord& job);

/// One object, whose `results` lists those of the jobs.
std::string to_json(const std::vector<JobRecord>& jobs);

}  // namespace halogrid
