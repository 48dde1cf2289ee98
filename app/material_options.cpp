#include "material_options.hpp"

#include <algorithm>

#include "problem/sides.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {
namespace {

constexpr std::string_view fixed_value_prefix = "dirichlet:";
constexpr std::string_view given_inflow_prefix = "neumann:";

SideRequest parse_condition(const std::string& text) {
  const bool fixed = text.starts_with(fixed_value_prefix);
  const std::string value = text.substr(text.find(':') + 1);
  if ((!fixed && !text.starts_with(given_inflow_prefix)) || value.empty())
    throw InputError("'{}' is not dirichlet:VALUE or neumann:INFLOW", text);
  const ConditionKind kind = fixed ? ConditionKind::fixed_value : ConditionKind::given_inflow;
  try {
    return {kind, parse_real(value)};
  } catch (const InputError&) {
    return {kind, value};
  }
}

bool wraps(const Options& options, Term side) {
  const std::optional<std::string> axes = options.text("periodic");
  return axes == "xy" || axes == (is_west_or_east(side) ? "x" : "y");
}

/// The option that gives a side its condition.
std::string option_for(const Options& options, Term side) {
  return options.has(term_names[side]) ? term_names[side] : "sides";
}

bool leaves_a_side_unnamed(const Options& options) {
  return std::ranges::any_of(neighbour_terms, [&](Term side) {
    return !wraps(options, side) && !options.has(term_names[side]);
  });
}

}  // namespace

std::vector<OptionSpec> MaterialOptions::specs() {
  return {{"west", "CONDITION", "A material's side: dirichlet:VALUE or neumann:INFLOW"},
          {"east", "CONDITION", "The same. The number may be the name of a 1-D dataset"},
          {"south", "CONDITION", "The same, on the side of row 0"},
          {"north", "CONDITION", "The same"},
          {"sides", "CONDITION", "For the sides that are neither named nor periodic"},
          {"dx", "LENGTH", "A material's cell width (the file's attribute dx; else 1)"},
          {"dy", "LENGTH", "Its cell height (the file's attribute dy; else 1)"},
          {"save-fluxes", "", "Save the flow through each face of a material"}};
}

void MaterialOptions::displace(Options& config, const Options& command_line) {
  for (const Term side : neighbour_terms) {
    if (wraps(command_line, side)) config.erase(term_names[side]);
  }
  Options merged = config;
  merged.override_with(command_line, {});
  if (leaves_a_side_unnamed(config) && !leaves_a_side_unnamed(merged)) config.erase("sides");
  if (!command_line.has("sides") || leaves_a_side_unnamed(merged)) return;
  for (const Term side : neighbour_terms) config.erase(term_names[side]);
}

MaterialOptions::MaterialOptions(const Options& options) : options_(options) {
  request_.dx = options.get("dx", parse_positive);
  request_.dy = options.get("dy", parse_positive);
  for (const Term side : neighbour_terms) {
    if (wraps(options, side)) {
      options.refuse(term_names[side], "that side is periodic, so it takes no condition");
    } else {
      request_.sides[side] = options.get(option_for(options, side), parse_condition);
    }
  }
  if (!leaves_a_side_unnamed(options))
    options.refuse("sides", "every side is named or periodic, so none is left to set");
}

void MaterialOptions::refuse_all(const std::string& reason) const {
  for (const OptionSpec& spec : specs())
    options_.refuse(spec.name, "this option is for a material, but " + reason);
}

std::vector<Attribute> MaterialOptions::effective(const Material& material) const {
  std::vector<Attribute> options;
  for (const Term side : neighbour_terms) {
    const std::optional<std::string> condition = options_.text(option_for(options_, side));
    if (condition && !wraps(options_, side)) options.push_back({term_names[side], *condition});
  }
  options.push_back({"dx", material.cell_size().dx});
  options.push_back({"dy", material.cell_size().dy});
  return options;
}

}  // namespace halogrid::app
