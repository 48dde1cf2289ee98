#pragma once

#include <string>
#include <vector>

#include "io/material_file.hpp"
#include "io/record.hpp"
#include "options.hpp"

namespace halogrid::app {

/// The options that only a material takes.
class MaterialOptions {
 public:
  static std::vector<OptionSpec> specs();

  /// Drops the conditions of a config that the command line leaves no side for.
  static void displace(Options& config, const Options& command_line);

  explicit MaterialOptions(const Options& options);

  [[nodiscard]] const MaterialRequest& request() const { return request_; }

  /// Throws an InputError if any of them is given. `reason` says why there is no material.
  void refuse_all(const std::string& reason) const;

  [[nodiscard]] std::vector<Attribute> effective(const Material& material) const;

 private:
  Options options_;
  MaterialRequest request_;
};

}  // namespace halogrid::app
