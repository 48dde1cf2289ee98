#include "task.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config.hpp"

namespace halogrid::app {
namespace {

void refuse_idle_options(const Options& options, const std::vector<Task>& tasks) {
  const auto runs = [&](const std::string& command) {
    return std::ranges::count(tasks, command, &Task::command) > 0;
  };
  const std::vector<std::string> takers = commands_with("precision");
  if (std::ranges::none_of(takers, runs) &&
      !(runs("solve") && options.text("precision") == "f64")) {
    options.refuse("precision", fmt::format("this is for {}{}", fmt::join(takers, " and "),
                                            runs("solve") ? "; solve always works in f64" : ""));
  }
  if (!tasks.empty()) return;
  for (const char* name : {"summary-only", "time-limit", "device-memory"})
    options.refuse(name, "this has no effect on devices alone");
}

}  // namespace

Task::Task(const Step& step, std::string group)
    : step_(step), group_(std::move(group)), workload_(step.command->make(step.options)) {}

void Task::prepare(const Context& context, const SavedResult* earlier) {
  if (earlier != nullptr && earlier->groups().contains(group_)) {
    take_up(context, *earlier);
  } else {
    prepare_workload(context);
  }
}

void Task::prepare_workload(const Context& context) {
  preparation_ = workload_->prepare(context);
  if (const std::optional<Seconds>& every = preparation_.checkpoint_every)
    preparation_.options.push_back(duration_attribute("checkpoint-every", *every));
  config_ = write_options(preparation_.options);
}

void Task::take_up(const Context& context, const SavedResult& earlier) {
  const Communicator& world = context.executor.world;
  bool finished = false;
  bool same_options = false;
  agree(world, [&] {
    finished = earlier.attribute<bool>(group_, "finished");
    config_ = earlier.attribute<std::string>(group_, "config");
    const Request stored =
        parse_config(fmt::format("[{}]\n{}", command(), config_), earlier.path());
    same_options = stored.steps.front().options.same_as(step_.options);
  });
  // What is finished needs no input. Options in other words may still turn out to be the same.
  const std::string stored_config = config_;
  if (!finished || !same_options) prepare_workload(context);

  agree(world, [&] {
    if (const std::optional<std::uint64_t>& hash = preparation_.problem_hash;
        hash && hash_text(*hash) != earlier.attribute<std::string>(group_, "problem_hash")) {
      throw InputError(
          "cannot resume {} from {}: it was run on another problem, whose size or "
          "values differ from this one's",
          group_, earlier.path().string());
    }
    if (!finished || config_ != stored_config) {
      workload_->resume(earlier, group_);
      return;
    }
    earlier_groups_ = earlier.records(group_);
    workload_.reset();
    preparation_ = {};
    if (const std::optional<std::string> input = step_.options.text("input"))
      preparation_.inputs.emplace_back(*input);
  });
}

void Task::check_values(const Context& context) const {
  if (workload_) workload_->check_values(context);
}

Report Task::run(const Context& context, ResultFile& file, Pacer& pacer) {
  return std::exchange(workload_, nullptr)->run(context, file, group_, pacer);
}

Group Task::to_group(Report report) const {
  std::vector<Attribute>& attributes = report.record.attributes;
  attributes.insert(attributes.end(), {{"finished", report.finished}, {"config", config_}});
  if (preparation_.problem_hash)
    attributes.push_back({"problem_hash", hash_text(*preparation_.problem_hash)});
  return {group_, std::move(report.record)};
}

std::vector<Task> make_tasks(const Request& request) {
  std::vector<Task> tasks;
  std::map<std::string, int> uses;
  for (const Step& step : request.steps) {
    const Command& command = *step.command;
    if (command.make == nullptr) continue;
    step.options.check_exclusions(command.options);
    const int use = ++uses[command.name];
    tasks.emplace_back(step, use == 1 ? command.name : fmt::format("{}_{}", command.name, use));
  }
  refuse_idle_options(request.options, tasks);
  return tasks;
}

}  // namespace halogrid::app
