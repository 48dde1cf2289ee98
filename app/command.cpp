#include "command.hpp"

namespace halogrid::app {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      jacobi_command(),   solve_command(),    axpby_command(),  stencil_command(),
      fieldmul_command(), poseidon_command(), devices_command()};
  return commands;
}

}  // namespace halogrid::app
