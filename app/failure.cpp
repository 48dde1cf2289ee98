#include "failure.hpp"

#include <csignal>
#include <cstdlib>
#include <exception>
#include <iostream>

#include <mpi.h>

#include "io/draft.hpp"
#include "runtime/system_call.hpp"

namespace halogrid::app {
namespace {

std::string& failure_origin() {
  static std::string origin = "start-up";
  return origin;
}

void report(const std::string& message) {
  Draft::discard();
  std::cerr << fmt::format("halogrid: error: {}: {}\n", failure_origin(), message);
}

[[noreturn]] void on_uncaught_exception() {
  ExitCode code = ExitCode::run_failed;
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
    report("terminated");
  } catch (const InputError& error) {
    code = ExitCode::bad_input;
    report(error.what());
  } catch (const std::bad_alloc&) {
    report("out of host memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  int initialised = 0;
  if (MPI_Initialized(&initialised) == MPI_SUCCESS && initialised != 0) {
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(code));
  }
  std::_Exit(static_cast<int>(code));
}

extern "C" void on_fatal_signal(int signal) {
  Draft::discard();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

}  // namespace

void install_failure_handlers() {
  std::set_terminate(on_uncaught_exception);
  // A reader of the summary that leaves early must not cost the result.
  check_system(std::signal(SIGPIPE, SIG_IGN) == SIG_ERR ? -1 : 0, "signal");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action{};
    check_system(sigaction(signal, nullptr, &action), "sigaction");
    // As under nohup.
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = on_fatal_signal;

    check_system(sigaction(signal, &action, nullptr), "sigaction");
  }
}

void set_failure_origin(std::string origin) { failure_origin() = std::move(origin); }

void abandon(const std::string& message) {
  report(message);
  std::_Exit(static_cast<int>(ExitCode::run_failed));
}

}  // namespace halogrid::app
