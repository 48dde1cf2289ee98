#include "schedule.hpp"

#include <algorithm>
#include <iostream>

#include "command_line.hpp"
#include "config.hpp"
#include "pacer.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {

Schedule::Schedule(const Context& context, const JobSettings& settings, const TimeLimit& limit,
                   Claim& claim, std::vector<Task> tasks, JobRecord& record)
    : context_(context),
      world_(context.executor.world),
      settings_(settings),
      limit_(limit),
      claim_(claim),
      output_(context.executor, claim),
      tasks_(std::move(tasks)),
      record_(record) {
  if (settings.config) refuse_to_replace(*settings.config);
  std::optional<SavedResult> earlier;
  if (settings.resume) agree(world_, [&] { earlier.emplace(*settings.resume); });
  if (earlier) earlier->verify(world_);

  std::vector<ConfigTable> tables;
  for (Task& task : tasks_) {
    task.prepare(context, earlier ? &*earlier : nullptr,
                 settings.overwrite || !settings.resumes_in_place());
    for (const std::filesystem::path& input : task.preparation().inputs) refuse_to_replace(input);
    tables.push_back({task.command(), task.config()});
  }
  const std::string config =
      write_config(settings.effective(context.executor.device.info()), tables);
  if (earlier) {
    output_.carry(earlier->path(), earlier->groups());
    is_up_to_date_ = !world_.any(!earlier->is_complete() || !settings.resumes_in_place()) &&
                     std::ranges::all_of(tasks_, &Task::is_done);
  }
  if (!is_up_to_date_) require_space();
  for (const Task& task : tasks_) task.check_values(context);

  record.attributes.push_back({"config", config});
  output_.describe(record);
}

ExitCode Schedule::run() {
  stop_gently();
  bool complete = true;
  const auto first = std::ranges::find_if_not(tasks_, &Task::is_done);
  for (Task& task : tasks_) {
    if (task.is_done()) {
      skip(task);
    } else if (complete) {
      complete = !stop_is_due(world_, limit_) && run_task(task);
    }
  }
  if (!output_.has_published() && !is_up_to_date_) {
    output_.begin("");
    output_.publish({}, complete);
  }
  if (const std::optional<std::string>& problem = output_.xdmf_problem())
    std::cerr << fmt::format("halogrid: no XDMF for ParaView and VisIt: {}\n", *problem);
  record_.attributes.push_back({"complete", complete});
  if (complete) return has_failure_ ? ExitCode::bad_verdict : ExitCode::ok;

  const std::string cause = cause_of_stop(world_, limit_);
  if (world_.is_root()) {
    const std::array resume{"halogrid", "--resume", claim_.target().c_str()};
    std::cerr << fmt::format("halogrid: stopped by {}; to go on: {}\n", cause,
                             quote_command_line(resume));
    if (first->starts_over() && !has_finished_one_) {
      std::cerr << fmt::format(
          "halogrid: this run gained nothing, since {} starts over each time\n", first->group());
    }
  }
  return ExitCode::stopped;
}

void Schedule::refuse_to_replace(const std::filesystem::path& input) const {
  agree(world_, [&] {
    std::error_code absent;
    if (!std::filesystem::equivalent(input, claim_.target(), absent)) return;
    throw InputError("the output {} is also the input {}", claim_.target().string(),
                     input.string());
  });
}

void Schedule::require_space() const {
  Index bytes = 0;
  Index peak = 0;
  if (settings_.resume && std::ranges::any_of(tasks_, &Task::is_done)) {
    peak = bytes = static_cast<Index>(
        world_.max(static_cast<double>(std::filesystem::file_size(*settings_.resume))));
  }
  // Each file is written beside the one before.
  for (Index published = 0; const Task& task : tasks_) {
    if (task.is_done()) continue;
    bytes += task.preparation().saved_bytes;
    peak = std::exchange(published, bytes) + bytes;
  }
  const Index free = output_.free_bytes();
  if (peak <= free) return;
  throw AgreedError(
      fmt::format("the output needs {}, but {} has {} free; --summary-only needs next to none",
                  format_bytes(peak), claim_.target().parent_path().string(), format_bytes(free)));
}

bool Schedule::run_task(Task& task) {
  ResultFile& file = output_.begin(task.group());
  Pacer pacer(world_, limit_, output_, task.preparation(), task.checkpoint_every(),
              [&](Report report) { return task.to_group(std::move(report)); });
  context_.executor.device.take_peaks();
  Report report = task.run(context_, file, pacer);
  pacer.close();
  add_memory_peaks(report);

  const bool finished = report.finished;
  const std::optional<std::string> failure = report.failure;
  std::string summary = report.summary;
  std::optional<Telemetry::Findings> found = context_.telemetry.findings(report.work);
  std::vector groups{task.to_group(std::move(report))};
  if (found) {
    groups.push_back({task.group() + "/telemetry", std::move(found->record)});
    summary += found->summary;
  }
  settings_.print(world_, summary);
  if (failure) note_failure(task.group(), *failure);
  output_.publish(groups, finished && std::ranges::all_of(tasks_, &Task::is_done));
  for (Group& group : groups) {
    group.record.details.clear();
    record_.groups.push_back(std::move(group));
  }
  has_finished_one_ = has_finished_one_ || finished;
  return finished;
}

void Schedule::skip(const Task& task) {
  const std::vector<Group>& groups = task.earlier_groups();
  const auto& status = groups.front().record.get<std::string>("status");
  settings_.print(world_,
                  fmt::format("{}: finished earlier, with the status {}\n", task.group(), status));
  if (status != "ok") note_failure(task.group(), status);
  record_.groups.insert(record_.groups.end(), groups.begin(), groups.end());
}

void Schedule::add_memory_peaks(Report& report) const {
  const MemoryPeaks peaks = context_.executor.device.take_peaks();
  const std::vector<Index> spilled = world_.all_gather(peaks.spilled_bytes);
  report.record.per_rank.push_back({"device_bytes", "bytes", world_.all_gather(peaks.held_bytes)});
  report.record.per_rank.push_back({"spilled_bytes", "bytes", spilled});
  if (const Index most = std::ranges::max(spilled); most > 0) {
    report.summary += fmt::format(
        "  slowed by {} that a GPU kept in host memory; --device-memory lets it take more\n",
        format_bytes(most));
  }
}

void Schedule::note_failure(const std::string& group, const std::string& failure) {
  has_failure_ = true;
  if (settings_.json && world_.is_root())
    std::cerr << fmt::format("halogrid: {}: {}\n", group, failure);
}

}  // namespace halogrid::app
