#include "problem_options.hpp"

#include "io/diagonal_file.hpp"
#include "problem/builtin.hpp"

namespace halogrid::app {

std::vector<OptionSpec> ProblemOptions::specs() {
  std::vector<OptionSpec> options = GridOptions::specs();
  options.insert(
      options.begin(),
      {{"problem", "NAME", "poisson (the default), laplace, dipole or ones", {"input", "periodic"}},
       {"input", "FILE", "HDF5 with center, west, east, south, north, rhs and perhaps x0"},
       {"periodic", "x|y|xy", "The axes on which the input wraps around"}});
  return options;
}

ProblemOptions::ProblemOptions(const Options& options)
    : builtin_(options.choice("problem", {builtin_names.begin(), builtin_names.end()})
                   .value_or("poisson")),
      input_(options.path("input")),
      size_(options),
      periodic_(options.choice("periodic", {"x", "y", "xy", "none"})) {
  if (periodic_ && !input_) {
    throw InputError("--periodic needs --input; a built-in problem has its own boundaries");
  }
}

std::unique_ptr<System> ProblemOptions::open(const Executor& executor) const {
  std::unique_ptr<System> system;
  agree(executor.world, [&] {
    if (input_) {
      system = open_diagonal_file({.path = *input_,
                                   .nx = size_.nx,
                                   .ny = size_.ny,
                                   .periodic_x = periodic_ == "x" || periodic_ == "xy",
                                   .periodic_y = periodic_ == "y" || periodic_ == "xy"});
    } else {
      const GridShape shape = size_.or_default(executor.device);
      system = make_builtin(builtin_, shape.nx, shape.ny);
    }
  });
  return system;
}

std::vector<Attribute> ProblemOptions::effective(const GridShape& shape) const {
  if (!input_) return {{"problem", builtin_}, {"nx", shape.nx}, {"ny", shape.ny}};
  return {{"input", std::filesystem::absolute(*input_).string()},
          {"nx", shape.nx},
          {"ny", shape.ny},
          {"periodic", periodic_axes(shape)}};
}

std::string periodic_axes(const GridShape& shape) {
  const std::string axes = std::string(shape.periodic_x ? "x" : "") + (shape.periodic_y ? "y" : "");
  return axes.empty() ? "none" : axes;
}

}  // namespace halogrid::app
