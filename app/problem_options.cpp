#include "problem_options.hpp"

#include <algorithm>
#include <iterator>

#include "io/diagonal_file.hpp"
#include "problem/builtin.hpp"

namespace halogrid::app {

std::vector<OptionSpec> ProblemOptions::specs() {
  std::vector<OptionSpec> options{
      {"problem", "NAME", "poisson (the default), laplace, dipole or ones", {"input", "periodic"}},
      {"input", "FILE", "HDF5 with center, west, east, south, north and rhs, or with conductivity"},
      {"periodic", "x|y|xy", "The axes on which the input wraps around"}};
  std::ranges::copy(GridOptions::specs(), std::back_inserter(options));
  for (const OptionSpec& spec : MaterialOptions::specs()) {
    options.front().excludes.push_back(spec.name);
    options.push_back(spec);
  }
  return options;
}

ProblemOptions::ProblemOptions(const Options& options)
    : builtin_(options.choice("problem", {builtin_names.begin(), builtin_names.end()})
                   .value_or("poisson")),
      input_(options.path("input")),
      size_(options),
      periodic_(options.choice("periodic", {"x", "y", "xy", "none"})),
      material_(options) {
  if (periodic_ && !input_) {
    throw InputError("--periodic needs --input; a built-in problem has its own boundaries");
  }
  if (!input_) material_.refuse_all("there is no --input");
}

std::unique_ptr<System> ProblemOptions::open(const Executor& executor) const {
  const int threads = executor.device.info().host_threads;
  std::unique_ptr<System> system;
  agree(executor.world, [&] {
    if (input_) {
      system = open_file(*input_, threads);
    } else {
      const GridShape shape = size_.or_default(executor.device);
      system = make_builtin(builtin_, shape.nx, shape.ny);
    }
  });
  return system;
}

std::unique_ptr<System> ProblemOptions::open_file(const std::string& path, int threads) const {
  InputFile file(path);
  const GridRequest grid{.nx = size_.nx,
                         .ny = size_.ny,
                         .periodic_x = periodic_ == "x" || periodic_ == "xy",
                         .periodic_y = periodic_ == "y" || periodic_ == "xy"};
  if (holds_material(file, material_.request()))
    return open_material_file(std::move(file), grid, material_.request());
  std::unique_ptr<System> system = open_diagonal_file(std::move(file), grid, threads);
  material_.refuse_all(path + " holds five diagonals");
  return system;
}

std::vector<Attribute> ProblemOptions::effective(const System& system) const {
  const GridShape shape = system.shape();
  if (!input_) return {{"problem", builtin_}, {"nx", shape.nx}, {"ny", shape.ny}};
  std::vector<Attribute> options{{"input", std::filesystem::absolute(*input_).string()},
                                 {"nx", shape.nx},
                                 {"ny", shape.ny},
                                 {"periodic", periodic_axes(shape)}};
  if (const Material* material = system.material())
    std::ranges::copy(material_.effective(*material), std::back_inserter(options));
  return options;
}

std::string periodic_axes(const GridShape& shape) {
  const std::string axes = std::string(shape.periodic_x ? "x" : "") + (shape.periodic_y ? "y" : "");
  return axes.empty() ? "none" : axes;
}

}  // namespace halogrid::app
