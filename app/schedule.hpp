#pragma once

#include <vector>

#include "failure.hpp"
#include "io/output.hpp"
#include "job_settings.hpp"
#include "stopping.hpp"
#include "task.hpp"

namespace halogrid::app {

/// Runs a job's tasks in order, and publishes the result after each. All functions are collective.
class Schedule {
 public:
  /// Checks every task, and throws an AgreedError for whatever is wrong. Adds the effective
  /// configuration to `record`, and later the groups.
  Schedule(const Context& context, const JobSettings& settings, const TimeLimit& limit,
           Claim& claim, std::vector<Task> tasks, JobRecord& record);

  ExitCode run();

 private:
  void refuse_to_replace(const std::filesystem::path& input) const;
  void require_space() const;
  /// Returns whether it has finished.
  bool run_task(Task& task);
  void skip(const Task& task);
  void add_memory_peaks(Report& report) const;
  void note_failure(const std::string& group, const std::string& failure);

  const Context& context_;
  const Communicator& world_;
  const JobSettings& settings_;
  const TimeLimit& limit_;
  Claim& claim_;
  Output output_;
  std::vector<Task> tasks_;
  JobRecord& record_;
  /// Whether the output is a resumed file that leaves nothing to do.
  bool is_up_to_date_ = false;
  bool has_finished_one_ = false;
  bool has_failure_ = false;
};

}  // namespace halogrid::app
