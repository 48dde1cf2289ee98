#pragma once

#include <string>

#include "command.hpp"
#include "failure.hpp"

namespace halogrid::app {

/// Collective. Checks every step, then runs them all and saves the result.
/// Throws an AgreedError, before any long work, if the request or its input is bad.
ExitCode run_job(const Communicator& world, const Request& request,
                 const std::string& command_line);

}  // namespace halogrid::app
