#include <iostream>
#include <span>

#include "command_line.hpp"
#include "config.hpp"
#include "environment.hpp"
#include "failure.hpp"
#include "job.hpp"
#include "runtime/topology.hpp"

namespace halogrid::app {
namespace {

ExitCode refuse(bool speak, const std::string& message) {
  if (speak) std::cerr << fmt::format("halogrid: error: {}\n", message);
  return ExitCode::bad_input;
}

ExitCode run(const Communicator& world, std::span<const char* const> arguments) {
  std::variant<Request, Reply> parsed;
  agree(world, [&] { parsed = parse_command_line(arguments); });
  if (const auto* reply = std::get_if<Reply>(&parsed)) {
    if (world.is_root()) std::cout << reply->text;
    return ExitCode::ok;
  }
  if (const auto task = detect_lone_task(world)) return refuse(task->is_first, task->message);
  const Request& typed = std::get<Request>(parsed);
  const std::optional<std::string> config = typed.options.text("config");
  const Request request = merge(config ? read_config(world, *config) : Request{}, typed);
  return run_job(world, request, quote_command_line(arguments));
}

}  // namespace
}  // namespace halogrid::app

// NOLINTNEXTLINE(bugprone-exception-escape): see install_failure_handlers
int main(int argc, char** argv) {
  using namespace halogrid;
  app::install_failure_handlers();
  const MpiSession mpi;
  hdf5::initialise();
  const Communicator world(MPI_COMM_WORLD);
  app::set_failure_origin(fmt::format("rank {} on {}", world.rank(), host_name()));
  app::ExitCode code{};
  try {
    code = app::run(world, {argv, static_cast<std::size_t>(argc)});
  } catch (const AgreedError& error) {
    code = app::refuse(world.is_root(), error.what());
  }
  if (!std::cout.flush()) {
    std::cerr << "halogrid: error: cannot write to standard output\n";
    code = app::ExitCode::run_failed;
  }
  // The launcher ends all ranks as soon as one exits with an error, so none may leave early.
  world.barrier();
  return static_cast<int>(code);
}
