#include <iostream>
#include <span>

#include "command_line.hpp"
#include "config.hpp"
#include "environment.hpp"
#include "failure.hpp"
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
    std::variant<Request, Reply> parsed;
    agree(world, [&] { parsed = parse_command_line(arguments); });
    if (const auto* reply = std::get_if<Reply>(&parsed)) {
      if (world.is_root()) std::cout << reply->text;
      return ExitCode::ok;
    }
    if (const auto task = detect_lone_task(world)) return refuse(task->is_first, task->message);
    request = complete_request(world, std::get<Request>(parsed));
  }
  return run_job(process, request);
}

}  // namespace
}  // namespace halogrid::app

// NOLINTNEXTLINE(bugprone-exception-escape): see install_failure_handler
int main(int argc, char** argv) {
  using namespace halogrid;
  const Stopwatch clock;
  const std::span<const char* const> arguments(argv, static_cast<std::size_t>(argc));
  app::install_failure_handler();
  app::install_signal_handlers();
  Watchdog watchdog(app::default_timeout, app::abandon);
  std::optional<Watchdog::Guard> guard(std::in_place, watchdog, "MPI to start");
  const MpiSession mpi;
  hdf5::initialise();
  const Communicator world(MPI_COMM_WORLD);
  guard.reset();
  app::set_failure_origin(fmt::format("rank {} on {}", world.rank(), host_name()));
  app::ExitCode code{};
  try {
    code = app::run({world, watchdog, clock, app::quote_command_line(arguments)}, arguments);
  } catch (const AgreedError& error) {
    code = app::refuse(world.is_root(), error.what());
  }
  if (!std::cout.flush()) {
    std::cerr << "halogrid: error: cannot write to standard output\n";
    code = app::ExitCode::run_failed;
  }
  guard.emplace(watchdog, "the other ranks to end");
  // The launcher ends all ranks as soon as one exits with an error, so none may leave early.
  world.barrier();
  return static_cast<int>(code);
}
