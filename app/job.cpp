#include "job.hpp"

#include <iostream>

#include "devices_command.hpp"
#include "environment.hpp"
#include "runtime/topology.hpp"
#include "schedule.hpp"

namespace halogrid::app {
namespace {

Placement place(const Communicator& world, const JobSettings& settings,
                const std::vector<Step>& steps) {
  Placement placement = place_ranks(world, settings.device_choice, settings.gpus);
  if (settings.device_memory) placement.device->limit_memory(*settings.device_memory);
  const DeviceInfo& device = placement.device->info();
  agree(world, [&] { static_cast<void>(settings.transport_for(device)); });
  if (device.is_gpu) {
    set_failure_origin(fmt::format("rank {} on {}, GPU {} ({})", world.rank(), host_name(),
                                   device.ordinal, device.pci_id));
  } else if (settings.device_choice == DeviceChoice::automatic) {
    const char* cause = with_cuda ? "no rank has a GPU" : "built without CUDA";
    for (const Step& step : steps) {
      if (!step.command->judges_gpus) continue;
      throw AgreedError(fmt::format("{}, and {} takes the CPU only with --device cpu", cause,
                                    step.command->name));
    }
    if (world.is_root()) std::cerr << fmt::format("halogrid: {}; running on the CPU\n", cause);
  }
  return placement;
}

std::unique_ptr<Transport> make_transport(const Process& process, const JobSettings& settings,
                                          const Placement& placement) {
  if constexpr (with_cuda) {
    const std::string name = settings.transport_for(placement.device->info());
    if (name == "nccl") return make_nccl_transport(process.world, placement, process.watchdog);
    if (name == "peer") return make_peer_transport(process.world, placement, process.watchdog);
  }
  return make_mpi_transport(process.world, *placement.device, process.watchdog);
}

ExitCode run_tasks(const Process& process, const JobSettings& settings, const Placement& placement,
                   Claim& claim, std::vector<Task> tasks, JobRecord& record) {
  const std::unique_ptr<Transport> transport = make_transport(process, settings, placement);
  Telemetry telemetry(
      process.world, placement.ranks,
      settings.no_telemetry || tasks.empty() ? Telemetry::Open() : [](const std::string& pci_id) {
        return open_nvml(pci_id);
      });
  const Context context{.executor = {process.world, *placement.device, *transport, process.watchdog,
                                     settings.loopback_halos},
                        .ranks = placement.ranks,
                        .telemetry = telemetry,
                        .summary_only = settings.summary_only};
  const TimeLimit limit(settings.time_limit, process.clock);
  return Schedule(context, settings, limit, claim, std::move(tasks), record).run();
}

}  // namespace

ExitCode run_job(const Process& process, const Request& request) {
  const Communicator& world = process.world;
  // Until there is a heartbeat.
  auto start = std::make_unique<Watchdog::Guard>(process.watchdog, "the other ranks to start");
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
  process.watchdog.set_timeout(settings.timeout);

  const std::string output = world.broadcast(settings.output.value_or(default_output_name()));
  std::optional<Claim> claim;
  if (!tasks.empty() || settings.output) {
    claim.emplace(world, output, settings.overwrite || settings.resumes_in_place(),
                  settings.timeout, abandon);
    start.reset();
  }
  const Placement placement = place(world, settings, request.steps);
  if (tasks.size() < request.steps.size()) settings.print(world, describe_ranks(placement.ranks));

  JobRecord record{
      .attributes = provenance(placement.device->info()), .ranks = placement.ranks, .groups = {}};
  record.attributes.insert(record.attributes.begin(), {"format_version", format_version});
  record.attributes.push_back({"command_line", process.command_line});
  ExitCode code = ExitCode::ok;
  if (claim) {
    code = run_tasks(process, settings, placement, *claim, std::move(tasks), record);
    settings.print(world, fmt::format("result: {}\n", output));
    record.attributes.push_back({"output", output});
  }
  if (settings.json && world.is_root()) std::cout << to_json(record) << '\n';
  return code;
}

}  // namespace halogrid::app
