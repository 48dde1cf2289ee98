#include "command.hpp"

namespace halogrid::app {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      jacobi_command(),   solve_command(),    axpby_command(), stencil_command(),
      fieldmul_command(), poseidon_command(), check_command(), devices_command()};
  return commands;
}

std::vector<std::string> commands_with(std::string_view option, const std::vector<Command>& among) {
  std::vector<std::string> names;
  for (const Command& command : among) {
    if (std::ranges::count(command.options, option, &OptionSpec::name) > 0)
      names.push_back(command.name);
  }
  return names;
}

}  // namespace halogrid::app
