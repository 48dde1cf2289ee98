#pragma once

#include <functional>

#include "command.hpp"
#include "pacer.hpp"
#include "progress.hpp"
#include "workloads/load.hpp"

// What the workloads share that each rank runs at its own pace: axpby, fieldmul and poseidon.

namespace halogrid::app {

/// --duration, which takes the place of the `excluded` options.
OptionSpec duration_option(std::vector<std::string> excluded);

/// Shows the progress, and asks the pacer.
LoadObserver observe_load(const Communicator& world, const std::string& group, const Rounds& rounds,
                          Pacer& pacer);

/// Collective. For a load that was stopped where it has nothing verified.
Report abandoned_load(ResultFile& file, const std::string& group);

struct Rate {
  /// Of the dataset.
  const char* name;
  /// Of work, per second.
  const char* unit;
  double work_per_repetition;
};

/// All ranks' rates and faults.
class LoadReport {
 public:
  /// Collective.
  LoadReport(const Context& context, const Rate& rate, const LoadResult& own);

  /// The summary starts with `heading`, and ends with `verified` if nothing was wrong. Any `remark`
  /// follows a rank's rate.
  [[nodiscard]] Report report(
      const std::string& heading, const std::string& verified,
      const std::function<std::string(const DeviceInfo&, double rate)>& remark = {}) const;

  [[nodiscard]] const std::vector<Index>& repetitions() const { return repetitions_; }

  /// Of the ranks that had work.
  [[nodiscard]] Index least_repetitions() const;

  /// For work on vectors, which are `cached` if they fit into the cache.
  void add_repetitions(Record& record, bool cached) const;

 private:
  [[nodiscard]] std::optional<std::string> failure() const;

  const std::vector<RankInfo>& ranks_;
  Rate rate_;
  double own_work_;
  std::vector<LoadResult> results_;
  std::vector<double> rates_;
  std::vector<Index> repetitions_;
};

}  // namespace halogrid::app
