#include "task.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "config.hpp"
#include "runtime/lines_of.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

/// A table without the options that only say how far a solver goes, and what it does on the way.
std::string without_ends(const std::string& table) {
  static const std::set<std::string> ends{"sweeps",    "steps",       "max-iterations",
                                          "tolerance", "check-every", "checkpoint-every"};
  std::string rest;
  for (const std::string& line : lines_of(table)) {
    if (!ends.contains(line.substr(0, line.find(' ')))) rest += line + '\n';
  }
  return rest;
}

void refuse_idle_options(const Request& request, const std::vector<Task>& tasks) {
  const Options& options = request.options;
  const auto runs = [&](const std::string& command) {
    return std::ranges::count(tasks, command, &Task::command) > 0;
  };
  const std::vector<std::string> takers = commands_with("precision");
  if (std::ranges::none_of(takers, runs) &&
      !(runs("solve") && options.text("precision") == "f64")) {
    options.refuse("precision", fmt::format("this is for {}{}", fmt::join(takers, " and "),
                                            runs("solve") ? "; solve always works in f64" : ""));
  }
  // A config may hold a default that the command line overrides.
  const auto heeds_precision = [&](const Step& step) {
    return std::ranges::count(takers, step.command->name) > 0 &&
           (step.options.text("precision") == options.text("precision") ||
            step.options.is_typed("precision") != options.is_typed("precision"));
  };
  if (std::ranges::any_of(takers, runs) && std::ranges::none_of(request.steps, heeds_precision))
    options.refuse("precision", "this has no effect, since every workload sets its own");
  if (!tasks.empty()) return;
  for (const char* name : {"summary-only", "time-limit", "device-memory"})
    options.refuse(name, "this has no effect on devices alone");
}

}  // namespace

Task::Task(const Step& step, std::string group)
    : step_(step),
      group_(std::move(group)),
      workload_(step.command->make(step.options)),
      checkpoint_every_(step.options.get("checkpoint-every", parse_duration)) {}

void Task::prepare(const Context& context, const SavedResult* earlier, bool may_lose_results) {
  if (earlier != nullptr && earlier->groups().contains(group_)) {
    take_up(context, *earlier, may_lose_results);
  } else {
    prepare_workload(context);
  }
}

void Task::prepare_workload(const Context& context) {
  preparation_ = workload_->prepare(context);
  if (checkpoint_every_)
    preparation_.options.push_back(duration_attribute("checkpoint-every", *checkpoint_every_));
  config_ = write_options(preparation_.options);
}

void Task::take_up(const Context& context, const SavedResult& earlier, bool may_lose_results) {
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
      const bool drops_field = context.summary_only && earlier.grid(group_).has_value();
      if (finished && !may_lose_results &&
          (drops_field || without_ends(config_) != without_ends(stored_config))) {
        throw InputError(
            "these options would replace the finished {} in {}; give -o or --overwrite", group_,
            earlier.path().string());
      }
      resumed_ = true;
      starts_over_ = !finished && !preparation_.problem_hash;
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
  if (const std::optional<std::uint64_t>& hash = preparation_.problem_hash)
    attributes.insert(attributes.end(),
                      {{"problem_hash", hash_text(*hash)}, {"resumed", resumed_}});
  return {group_, std::move(report.record)};
}

std::vector<Task> make_tasks(const Request& request) {
  std::vector<Task> tasks;
  std::map<std::string, int> uses;
  for (const Step& step : request.steps) {
    const Command& command = *step.command;
    if (command.make == nullptr) continue;
    step.options.check_exclusions(command.options);
    tasks.emplace_back(step, group_name(command.name, ++uses[command.name]));
  }
  refuse_idle_options(request, tasks);
  return tasks;
}

}  // namespace halogrid::app
