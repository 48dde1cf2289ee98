#include "problem_options.hpp"

#include "io/diagonal_file.hpp"
#include "problem/builtin.hpp"

namespace halogrid::app {

std::vector<OptionSpec> ProblemOptions::specs() {
  return {
      {"problem", "NAME", "poisson (the default), laplace, dipole or ones", {"input", "periodic"}},
      {"nx", "N", "Unknowns in a row (ny; else 8192 on a GPU, 1024 on a CPU)"},
      {"ny", "N", "Rows (nx)"},
      {"input", "FILE", "HDF5 with center, west, east, south, north, rhs and perhaps x0"},
      {"periodic", "x|y|xy", "The axes on which the input wraps around"}};
}

ProblemOptions::ProblemOptions(const Options& options)
    : builtin_(options.choice("problem", {builtin_names.begin(), builtin_names.end()})
                   .value_or("poisson")),
      input_(options.path("input")),
      nx_(options.count("nx", 1, GridShape::max_nx)),
      ny_(options.count("ny", 1, GridShape::max_ny)),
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
                                   .nx = nx_,
                                   .ny = ny_,
                                   .periodic_x = periodic_ == "x" || periodic_ == "xy",
                                   .periodic_y = periodic_ == "y" || periodic_ == "xy"});
    } else {
      const Index nx = nx_.value_or(ny_.value_or(executor.device.info().is_gpu ? 8192 : 1024));
      system = make_builtin(builtin_, nx, ny_.value_or(nx));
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
