#pragma once

#include <string>

#include "command.hpp"
#include "failure.hpp"

namespace halogrid::app {

/// What a job takes from the process that runs it.
struct Process {
  const Communicator& world;
  Watchdog& watchdog;
  /// Since its start.
  Stopwatch clock;
  std::string command_line;
};

/// Collective. Checks every step, then runs them all and saves the result.
/// Throws an AgreedError, before any long work, if the request or its input is bad.
ExitCode run_job(const Process& process, const Request& request);

}  // namespace halogrid::app
