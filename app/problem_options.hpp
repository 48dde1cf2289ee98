#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"
#include "grid_options.hpp"
#include "material_options.hpp"
#include "problem/system.hpp"

namespace halogrid::app {

/// The options that say which system to solve.
class ProblemOptions {
 public:
  static std::vector<OptionSpec> specs();

  explicit ProblemOptions(const Options& options);

  /// Collective. Throws an AgreedError if the system cannot be had.
  [[nodiscard]] std::unique_ptr<System> open(const Executor& executor) const;

  [[nodiscard]] std::vector<Attribute> effective(const System& system) const;

 private:
  [[nodiscard]] std::unique_ptr<System> open_file(const std::string& path, int threads) const;

  std::string builtin_;
  std::optional<std::string> input_;
  GridOptions size_;
  std::optional<std::string> periodic_;
  MaterialOptions material_;
};

/// "x", "y", "xy" or "none".
std::string periodic_axes(const GridShape& shape);

}  // namespace halogrid::app
