#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "io/input_file.hpp"
#include "problem/material_input.hpp"

namespace halogrid {

struct SideRequest {
  ConditionKind kind = ConditionKind::given_inflow;
  /// A number, or the name of a dataset.
  std::variant<double, std::string> value;
};

/// What the options say of a material.
struct MaterialRequest {
  /// Without them: the file's root attributes, or 1.
  std::optional<double> dx;
  std::optional<double> dy;
  /// None for a periodic side.
  PerTerm<std::optional<SideRequest>> sides;
};

/// Whether the file has a material's datasets. Throws an InputError if it has diagonals as well.
bool holds_material(const InputFile& file, const MaterialRequest& request);

/// Opens the material's datasets, and reads no array yet. See `InputFile` for errors.
std::unique_ptr<Material> open_material_file(InputFile file, const GridRequest& grid,
                                             const MaterialRequest& request);

}  // namespace halogrid
