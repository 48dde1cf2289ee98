#include "io/material_file.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/finite_volumes.hpp"
#include "problem/sides.hpp"

namespace halogrid {
namespace {

constexpr std::array material_datasets{"conductivity", "conductivity_x", "conductivity_y", "source",
                                       "active"};

/// The values on a side may well be named after it, as a diagonal is.
bool has_diagonal(const InputFile& file, const MaterialRequest& request, const std::string& name) {
  const auto holds_values_of = [&](const std::optional<SideRequest>& side) {
    return side && side->value == decltype(side->value)(name);
  };
  return file.has(name) && !file.has_vector(name) &&
         std::ranges::none_of(request.sides.values, holds_values_of);
}

void open_conductivity(InputFile& file, MaterialInput& input) {
  const auto open = [&](const char* name) { return file.open_cells(name, Reach::neighbours); };
  const std::optional<InputValues> both = open("conductivity");
  const std::optional<InputValues> along_x = open("conductivity_x");
  input.conductivity_y = open("conductivity_y");
  if (both && !along_x && !input.conductivity_y) {
    input.conductivity = *both;
  } else if (!both && along_x && input.conductivity_y) {
    input.conductivity = *along_x;
  } else {
    if (!both && along_x) file.refuse_stand_ins("conductivity_y");
    if (!both) file.refuse_stand_ins(input.conductivity_y ? "conductivity_x" : "conductivity");
    throw InputError("{} must have either 'conductivity', or 'conductivity_x' and 'conductivity_y'",
                     file.name());
  }
}

double stored_cell_size(const InputFile& file, const char* name) {
  const std::optional<double> size = file.number(name);
  if (size && (!std::isfinite(*size) || *size <= 0)) {
    throw InputError("{}: '{}' is {}; a cell size must be finite and above 0", file.name(), name,
                     describe_value(*size));
  }
  return size.value_or(1);
}

SideCondition open_condition(InputFile& file, Term side, const SideRequest& request) {
  if (const double* number = std::get_if<double>(&request.value))
    return {request.kind, {.name = term_names[side], .scalar = *number}};
  const auto& dataset = std::get<std::string>(request.value);
  if (std::optional<InputValues> values = file.open_faces(dataset, side))
    return {request.kind, std::move(*values)};
  throw InputError("the {} side's value '{}' is neither a finite number nor a root dataset of {}",
                   term_names[side], dataset, file.name());
}

PerTerm<SideCondition> open_conditions(InputFile& file, const MaterialRequest& request) {
  PerTerm<SideCondition> conditions;
  std::vector<std::string> missing;
  for (const Term side : neighbour_terms) {
    if (const std::optional<SideRequest>& given = request.sides[side]) {
      conditions[side] = open_condition(file, side, *given);
    } else if (!is_periodic(file.layout().shape, side)) {
      missing.push_back(fmt::format("--{}", term_names[side]));
    }
  }
  if (missing.empty()) return conditions;
  throw InputError(
      "{} is a material, and each side needs a condition: give {} or --sides, as dirichlet:VALUE "
      "or neumann:INFLOW",
      file.name(), fmt::join(missing, ", "));
}

}  // namespace

bool holds_material(const InputFile& file, const MaterialRequest& request) {
  const auto* dataset =
      std::ranges::find_if(material_datasets, [&](const char* name) { return file.has(name); });
  if (dataset == material_datasets.end()) return false;
  for (const Term term : all_terms) {
    if (term == Term::start || !has_diagonal(file, request, term_names[term])) continue;
    throw InputError("{} has both '{}' and '{}'; it must hold either a material or five diagonals",
                     file.name(), *dataset, term_names[term]);
  }
  return true;
}

std::unique_ptr<Material> open_material_file(InputFile file, const GridRequest& grid,
                                             const MaterialRequest& request) {
  MaterialInput input;
  open_conductivity(file, input);
  input.active = file.open_cells("active", Reach::neighbours).value_or(input.active);
  input.source = file.open_cells("source").value_or(input.source);
  input.start = file.open_cells(term_names[Term::start]).value_or(input.start);
  file.settle_shape(grid);
  input.sides = open_conditions(file, request);
  for (const char* name : {"conductivity_x", "conductivity_y", "source", "active", "x0"})
    file.refuse_stand_ins(name);
  input.cell_size = {.dx = request.dx ? *request.dx : stored_cell_size(file, "dx"),
                     .dy = request.dy ? *request.dy : stored_cell_size(file, "dy")};
  input.layout = file.layout();
  return discretise(std::move(input));
}

}  // namespace halogrid
