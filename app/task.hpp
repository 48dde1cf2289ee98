#pragma once

#include <memory>
#include <string>
#include <vector>

#include "command.hpp"

namespace halogrid::app {

/// A step of a job that has work to do, and a group in the result.
class Task {
 public:
  /// Throws an InputError if an option is bad.
  Task(const Step& step, std::string group);

  /// Collective. See `Workload::prepare`. If there is an `earlier` result with this group, the task
  /// is done already, or goes on from there. Without `may_lose_results`, what is finished may only
  /// be continued.
  void prepare(const Context& context, const SavedResult* earlier, bool may_lose_results);

  /// Collective.
  void check_values(const Context& context) const;

  /// Collective. Call it once, unless it is done.
  Report run(const Context& context, ResultFile& file, Pacer& pacer);

  /// The report's record, with what a later run must know in order to go on.
  [[nodiscard]] Group to_group(Report report) const;

  [[nodiscard]] const std::string& command() const { return step_.command->name; }
  [[nodiscard]] const std::string& group() const { return group_; }
  [[nodiscard]] const Preparation& preparation() const { return preparation_; }
  [[nodiscard]] std::optional<Seconds> checkpoint_every() const { return checkpoint_every_; }
  /// The body of its table in the effective configuration.
  [[nodiscard]] const std::string& config() const { return config_; }

  /// Whether an earlier run was stopped in it, and has left nothing to go on from.
  [[nodiscard]] bool starts_over() const { return starts_over_; }
  [[nodiscard]] bool is_done() const { return workload_ == nullptr; }
  /// Its groups in the earlier result, if it was done there.
  [[nodiscard]] const std::vector<Group>& earlier_groups() const { return earlier_groups_; }

 private:
  void prepare_workload(const Context& context);
  void take_up(const Context& context, const SavedResult& earlier, bool may_lose_results);

  Step step_;
  std::string group_;
  std::unique_ptr<Workload> workload_;
  std::optional<Seconds> checkpoint_every_;
  Preparation preparation_;
  std::string config_;
  std::vector<Group> earlier_groups_;
  bool resumed_ = false;
  bool starts_over_ = false;
};

/// Throws an InputError if an option is bad, or would have no effect on any of them.
std::vector<Task> make_tasks(const Request& request);

}  // namespace halogrid::app
