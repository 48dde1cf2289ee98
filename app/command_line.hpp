#pragma once

#include <span>
#include <string>
#include <variant>

#include "command.hpp"
#include "report_command.hpp"

namespace halogrid::app {

/// The answer to --help or --version.
struct Reply {
  std::string text;
};

using Parsed = std::variant<Request, ReportRequest, Reply>;

/// `arguments` starts with the program's name. Throws an InputError if they are bad.
Parsed parse_command_line(std::span<const char* const> arguments);

/// The arguments as a shell would take them again.
std::string quote_command_line(std::span<const char* const> arguments);

}  // namespace halogrid::app
