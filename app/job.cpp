#include "job.hpp"

#include <iostream>
#include <map>

#include "config.hpp"
#include "devices_command.hpp"
#include "environment.hpp"
#include "job_settings.hpp"
#include "runtime/quantities.hpp"
#include "runtime/topology.hpp"

namespace halogrid::app {
namespace {

struct Task {
  std::string command;
  std::string group;
  std::unique_ptr<Workload> workload;
};

std::vector<Task> make_tasks(const Request& request) {
  std::vector<Task> tasks;
  std::map<std::string, int> uses;
  for (const auto& [command, options] : request.steps) {
    if (command->make == nullptr) continue;
    options.check_exclusions(command->options);
    const int use = ++uses[command->name];
    tasks.push_back({.command = command->name,
                     .group = use == 1 ? command->name : fmt::format("{}_{}", command->name, use),
                     .workload = command->make(options)});
  }
  return tasks;
}

/// One job, from placing its ranks to publishing its result.
class Job {
 public:
  Job(const Communicator& world, JobSettings settings, std::vector<Task> tasks)
      : world_(world),
        settings_(std::move(settings)),
        placement_(place(world, settings_)),
        watchdog_(settings_.timeout, abandon),
        transport_(make_transport()),
        telemetry_(
            world, placement_.ranks,
            settings_.no_telemetry || tasks.empty()
                ? Telemetry::Open()
                : [](const std::string& pci_id) { return open_nvml(pci_id); }),
        context_{.executor = {world, *placement_.device, *transport_, watchdog_,
                              settings_.loopback_halos},
                 .ranks = placement_.ranks,
                 .telemetry = telemetry_,
                 .summary_only = settings_.summary_only},
        tasks_(std::move(tasks)) {}

  ExitCode run(const std::string& command_line, bool list_devices) {
    JobRecord record{.attributes = provenance(device()), .ranks = placement_.ranks, .groups = {}};
    record.attributes.insert(record.attributes.begin(),
                             {"format_version", ResultFile::format_version});
    record.attributes.push_back({"command_line", command_line});
    if (list_devices) print(describe_ranks(placement_.ranks));

    ExitCode code = ExitCode::ok;
    if (!tasks_.empty() || settings_.output) {
      const std::string output = world_.broadcast(settings_.output.value_or(default_output_name()));
      ResultFile file(world_, *placement_.device, output, settings_.overwrite);
      record.attributes.push_back({"config", prepare(file, output)});
      for (Task& task : tasks_) {
        if (!run_task(task, file, record)) code = ExitCode::bad_verdict;
      }
      file.publish(record);
      print(fmt::format("result: {}\n", output));
      record.attributes.push_back({"output", output});
    }
    if (settings_.json && world_.is_root()) std::cout << to_json(record) << '\n';
    return code;
  }

 private:
  static Placement place(const Communicator& world, const JobSettings& settings) {
    Placement placement = place_ranks(world, settings.device_choice, settings.gpus);
    if (settings.device_memory) placement.device->limit_memory(*settings.device_memory);
    const DeviceInfo& device = placement.device->info();
    agree(world, [&] { static_cast<void>(settings.transport_for(device)); });
    if (device.is_gpu) {
      set_failure_origin(fmt::format("rank {} on {}, GPU {} ({})", world.rank(), host_name(),
                                     device.ordinal, device.pci_id));
    } else if (settings.device_choice == DeviceChoice::automatic && world.is_root()) {
      std::cerr << fmt::format("halogrid: {}; running on the CPU\n",
                               with_cuda ? "no rank has a GPU" : "built without CUDA");
    }
    return placement;
  }

  [[nodiscard]] const DeviceInfo& device() const { return placement_.device->info(); }

  std::unique_ptr<Transport> make_transport() {
    if constexpr (with_cuda) {
      const std::string name = settings_.transport_for(device());
      if (name == "nccl") return make_nccl_transport(world_, placement_, watchdog_);
      if (name == "peer") return make_peer_transport(world_, placement_, watchdog_);
    }
    return make_mpi_transport(world_, *placement_.device, watchdog_);
  }

  void print(const std::string& text) const {
    if (world_.is_root() && !settings_.json) std::cout << text << std::flush;
  }

  void refuse_to_replace(const std::vector<std::filesystem::path>& inputs,
                         const std::string& output) const {
    agree(world_, [&] {
      for (const std::filesystem::path& input : inputs) {
        std::error_code absent;
        if (!std::filesystem::equivalent(input, output, absent)) continue;
        throw InputError("the output {} is also the input {}", output, input.string());
      }
    });
  }

  /// Returns the effective configuration.
  std::string prepare(const ResultFile& file, const std::string& output) {
    std::vector<ConfigTable> tables;
    Index saved_bytes = 0;
    if (settings_.config) refuse_to_replace({*settings_.config}, output);
    for (const Task& task : tasks_) {
      const Preparation preparation = task.workload->prepare(context_);
      refuse_to_replace(preparation.inputs, output);
      tables.push_back({task.command, preparation.options});
      saved_bytes += preparation.saved_bytes;
    }
    file.require_space(saved_bytes);
    for (const Task& task : tasks_) task.workload->check_values(context_);
    return write_config(settings_.effective(device()), tables);
  }

  void add_memory_peaks(Report& report) const {
    const MemoryPeaks peaks = placement_.device->take_peaks();
    const std::vector<Index> spilled = world_.all_gather(peaks.spilled_bytes);
    report.record.per_rank.push_back(
        {"device_bytes", "bytes", world_.all_gather(peaks.held_bytes)});
    report.record.per_rank.push_back({"spilled_bytes", "bytes", spilled});
    if (const Index most = std::ranges::max(spilled); most > 0) {
      report.summary += fmt::format(
          "  slowed by {} that a GPU kept in host memory; --device-memory lets it take more\n",
          format_bytes(most));
    }
  }

  /// Returns whether the verdict is good.
  bool run_task(Task& task, ResultFile& file, JobRecord& record) {
    placement_.device->take_peaks();
    Report report = task.workload->run(context_, file, task.group);
    task.workload.reset();
    add_memory_peaks(report);
    record.groups.push_back({task.group, std::move(report.record)});
    print(report.summary);
    if (std::optional<Telemetry::Findings> found = telemetry_.findings(report.work)) {
      record.groups.push_back({task.group + "/telemetry", std::move(found->record)});
      print(found->summary);
    }
    if (report.failure && settings_.json && world_.is_root()) {
      std::cerr << fmt::format("halogrid: {}: {}\n", task.group, *report.failure);
    }
    return !report.failure;
  }

  const Communicator& world_;
  JobSettings settings_;
  Placement placement_;
  Watchdog watchdog_;
  std::unique_ptr<Transport> transport_;
  Telemetry telemetry_;
  Context context_;
  /// Last, because workloads hold memory of the device.
  std::vector<Task> tasks_;
};

}  // namespace

ExitCode run_job(const Communicator& world, const Request& request,
                 const std::string& command_line) {
  JobSettings settings;
  std::vector<Task> tasks;
  agree(world, [&] {
    settings = JobSettings(request.options);
    if (request.steps.empty()) {
      throw InputError(
          "nothing to do: name a command, as in 'halogrid jacobi'; see halogrid --help");
    }
    tasks = make_tasks(request);
  });
  const bool list_devices = tasks.size() < request.steps.size();
  return Job(world, std::move(settings), std::move(tasks)).run(command_line, list_devices);
}

}  // namespace halogrid::app
