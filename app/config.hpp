#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"

namespace halogrid::app {

/// Collective. Throws an AgreedError that names the line if the file is not a valid config.
Request read_config(const Communicator& world, const std::filesystem::path& path);

/// The config's steps, each under the options of the command line's like-numbered use of that
/// command, and then the command line's other steps. Every step gets the run's precision unless
/// it has its own.
Request merge(Request config, const Request& command_line);

struct ConfigTable {
  std::string name;
  std::vector<Attribute> options;
};

std::string write_config(const std::vector<Attribute>& options,
                         const std::vector<ConfigTable>& tables);

}  // namespace halogrid::app
