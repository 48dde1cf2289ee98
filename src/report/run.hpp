#pragma once

#include <string>
#include <vector>

#include "io/saved_result.hpp"

namespace halogrid::report {

/// One figure of speed for every rank.
struct RankRates {
  std::string title;
  std::string unit;
  /// NaN for a rank that has none.
  std::vector<double> values;
  /// The same. Empty if no rank has one.
  std::vector<double> peaks;
  /// Whether something was found wrong with the rank, or with its link.
  std::vector<bool> faulty;
  /// Like the peaks: those that `check` has judged by.
  std::vector<double> medians = {};
  /// Whether a value is that of the link to the next rank.
  bool of_links = false;
};

struct Rate {
  /// NaN if there is none.
  double value = 0;
  std::string unit;
};

/// A workload in a result, which must outlive it. What the file lacks is NaN or empty, since a run
/// may have stopped, had no GPU, or been edited. A name may start with "telemetry/".
class Run {
 public:
  Run(const SavedResult& result, std::string group);

  [[nodiscard]] const SavedResult& result() const { return *result_; }
  [[nodiscard]] const std::string& group() const { return group_; }
  [[nodiscard]] std::string command() const { return group_.substr(0, group_.find('_')); }
  [[nodiscard]] std::string path_of(const std::string& name) const { return group_ + '/' + name; }
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const std::vector<RankInfo>& ranks() const { return ranks_; }

  /// Attributes.
  [[nodiscard]] std::string text(const std::string& name) const { return record_.text(name); }
  [[nodiscard]] double number(const std::string& name) const { return record_.number(name); }

  /// Datasets with a value for each rank.
  [[nodiscard]] std::vector<double> numbers(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& name) const;

  [[nodiscard]] std::vector<RankRates> rank_rates() const;
  /// Of all ranks together.
  [[nodiscard]] Rate rate() const;
  /// The problem's size in all, in a unit of its command's own.
  [[nodiscard]] double size() const;
  /// "rank 3 on node7"
  [[nodiscard]] std::string name_of(std::size_t rank) const;
  /// The same, or both ends of its link.
  [[nodiscard]] std::string name_of(std::size_t rank, const RankRates& rates) const;

 private:
  void add_link_rates(std::vector<RankRates>& found) const;
  [[nodiscard]] std::vector<bool> faulty(const std::string& prefix, std::size_t count) const;

  const SavedResult* result_;
  std::string group_;
  Record record_;
  std::vector<RankInfo> ranks_;
};

/// The groups that the job was to make, in the order of its config, and then any others.
std::vector<std::string> planned_groups(const SavedResult& result);

}  // namespace halogrid::report
