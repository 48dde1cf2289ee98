#include <iostream>
#include <span>

#include "command_line.hpp"
#include "config.hpp"
#include "environment.hpp"
#include "failure.hpp"
#include "io/markup.hpp"
#include "job.hpp"
#include "job_settings.hpp"
#include "runtime/topology.hpp"
#include "stopping.hpp"

namespace halogrid::app {
namespace {

ExitCode refuse(bool speak, const std::string& message) {
  if (speak) std::cerr << fmt::format("halogrid: error: {}\n", message);
  return ExitCode::bad_input;
}

/// The command line's, over any config's, over those of any run that is resumed.
Request complete_request(const Communicator& world, const Request& typed) {
  const std::optional<std::string> config = typed.options.text("config");
  const Request request = merge(config ? read_config(world, *config) : Request{}, typed);
  Request stored;
  agree(world, [&] {
    if (const std::optional<std::string> path = request.options.path("resume"))
      stored = parse_config(SavedResult(*path).config(), *path);
  });
  return merge(std::move(stored), request);
}

ExitCode run(const Process& process, std::span<const char* const> arguments) {
  const Communicator& world = process.world;
  Request request;
  {
    const Watchdog::Guard guard(process.watchdog, "the other ranks, or the config");
    agree(world, [&] { request = std::get<Request>(parse_command_line(arguments)); });
    if (const auto message = detect_lone_task(world)) return refuse(is_first_task(), *message);
    request = complete_request(world, request);
  }
  return run_job(process, request);
}

ExitCode flushed(ExitCode code) {
  if (std::cout.flush()) return code;
  std::cerr << "halogrid: error: cannot write to standard output\n";
  return ExitCode::run_failed;
}

ExitCode run_with_mpi(std::span<const char* const> arguments, const Stopwatch& clock) {
  Watchdog watchdog(default_timeout, abandon);
  std::optional<Watchdog::Guard> guard(std::in_place, watchdog, "MPI to start");
  const MpiSession mpi;
  hdf5::initialise();
  const Communicator world(MPI_COMM_WORLD);
  guard.reset();
  set_failure_origin(fmt::format("rank {} on {}", world.rank(), host_name()));
  ExitCode code{};
  try {
    code = run({world, watchdog, clock, quote_command_line(arguments)}, arguments);
  } catch (const AgreedError& error) {
    code = refuse(world.is_root(), error.what());
  }
  code = flushed(code);
  guard.emplace(watchdog, "the other ranks to end");
  // The launcher ends all ranks as soon as one exits with an error, so none may leave early.
  world.barrier();
  return code;
}

/// Help and reports must also work where MPI cannot start. Nothing for a job, nor for bad
/// arguments, on which the ranks then agree.
std::optional<ExitCode> run_without_mpi(std::span<const char* const> arguments) {
  Parsed parsed;
  try {
    parsed = parse_command_line(arguments);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (std::holds_alternative<Request>(parsed)) return std::nullopt;
  if (!is_first_task()) return ExitCode::ok;
  if (const auto* reply = std::get_if<Reply>(&parsed)) {
    std::cout << reply->text;
    return flushed(ExitCode::ok);
  }
  set_failure_origin("report");
  hdf5::initialise();
  try {
    run_report(std::get<ReportRequest>(parsed));
  } catch (const InputError& error) {
    return refuse(true, printable(error.what()));
  }
  return flushed(ExitCode::ok);
}

}  // namespace
}  // namespace halogrid::app

// NOLINTNEXTLINE(bugprone-exception-escape): see install_failure_handler
int main(int argc, char** argv) {
  using namespace halogrid::app;
  const halogrid::Stopwatch clock;
  const std::span<const char* const> arguments(argv, static_cast<std::size_t>(argc));
  install_failure_handler();
  install_signal_handlers();
  const std::optional<ExitCode> code = run_without_mpi(arguments);
  return static_cast<int>(code ? *code : run_with_mpi(arguments, clock));
}
