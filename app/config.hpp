#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"

namespace halogrid::app {

/// Collective. Throws an AgreedError that names the line if the file is not a valid config.
Request read_config(const Communicator& world, const std::filesystem::path& path);

/// The same for a config that halogrid has stored in `origin`, but not collective.
Request parse_config(const std::string& text, const std::filesystem::path& origin);

/// The config's steps, each under the options of the command line's like-numbered use of that
/// command, and then the command line's other steps. Every step gets the run's precision unless
/// it has its own.
Request merge(Request config, const Request& command_line);

struct ConfigTable {
  std::string name;
  /// See `write_options`.
  std::string options;
};

/// As lines of TOML.
std::string write_options(const std::vector<Attribute>& options);

/// With all its digits.
Attribute duration_attribute(std::string name, Seconds duration);

std::string write_config(const std::vector<Attribute>& options,
                         const std::vector<ConfigTable>& tables);

}  // namespace halogrid::app
