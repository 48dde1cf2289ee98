#include "failure.hpp"

#include <cstdlib>
#include <exception>
#include <iostream>

#include <mpi.h>
#include <unistd.h>

#include "io/scratch_path.hpp"
#include "runtime/errors.hpp"

namespace halogrid::app {
namespace {

std::string& failure_origin() {
  static std::string origin = "start-up";
  return origin;
}

void report(const std::string& message) {
  // This ends the process if the disk, or MPI, hangs in what follows.
  constexpr unsigned last_seconds = 20;
  alarm(last_seconds);
  std::cerr << fmt::format("halogrid: error: {}: {}\n", failure_origin(), message);
  ScratchPath::remove_all();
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

}  // namespace

void install_failure_handler() { std::set_terminate(on_uncaught_exception); }

void set_failure_origin(std::string origin) { failure_origin() = std::move(origin); }

void abandon(const std::string& message) {
  report(message);
  std::_Exit(static_cast<int>(ExitCode::run_failed));
}

}  // namespace halogrid::app
