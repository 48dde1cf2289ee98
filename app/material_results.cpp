#include "material_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "problem/sides.hpp"

namespace halogrid::app {
namespace {

constexpr const char* flow_units = "units of conductivity * units of solution";

/// Of the faces between west and east, or between south and north.
GridShape shape_of_faces(GridShape shape, Term side) {
  ++(is_west_or_east(side) ? shape.nx : shape.ny);
  return shape;
}

template <class T>
void write_fluxes(ResultFile& file, const std::string& group, const Material& material,
                  const Subgrid& grid, FaceFlows<T> flows) {
  for (const Term side : {Term::west, Term::south}) {
    const GridShape shape = shape_of_faces(grid.shape, side);
    Block own{grid.global_rows(), {0, shape.nx}};
    if (own.rows.contains(grid.shape.ny - 1)) own.rows.end = shape.ny;
    file.write_computed<double>(
        {group + (side == Term::west ? "/flux_x" : "/flux_y"), flow_units}, shape, own,
        material.panel_columns(),
        [&](const Block& faces, std::span<double> to) { flows.through_faces(side, faces, to); });
  }
}

void add_to_report(const Inflows& inflows, Report& report) {
  std::vector<Attribute>& attributes = report.record.attributes;
  std::vector<std::string> parts;
  for (const Term side : neighbour_terms) {
    attributes.push_back({fmt::format("inflow_{}", term_names[side]), inflows[side]});
    parts.push_back(fmt::format("{} {:.7g}", term_names[side], inflows[side]));
  }
  attributes.push_back({"inflow_units", flow_units});
  report.summary += fmt::format("  inflow: {}\n", fmt::join(parts, ", "));
}

}  // namespace

void MaterialResults::prepare(const Context& context, const System& system,
                              Preparation& preparation) const {
  if (system.material() == nullptr) return;
  if (save_fluxes_) context.allow_bulk("--save-fluxes");
  preparation.options.push_back({"save-fluxes", save_fluxes_});
  if (!context.summary_only) preparation.saved_bytes += system.shape().cells() * size_of<bool>;
  if (!save_fluxes_) return;
  for (const Term side : {Term::west, Term::south})
    preparation.saved_bytes += shape_of_faces(system.shape(), side).cells() * size_of<double>;
}

template <class T>
void MaterialResults::write(const Context& context, ResultFile& file, const std::string& group,
                            const Material& material, const Subgrid& grid, const Field<T>& u,
                            const Field<T>* remainder, const Inflows& inflows,
                            Report& report) const {
  add_to_report(inflows, report);
  if (context.summary_only) return;
  file.write_computed<bool>(
      {group + "/active", "none"}, grid.shape, grid.own_cells(), material.panel_columns(),
      [&](const Block& cells, std::span<bool> to) { material.read_active(cells, to); });
  if (save_fluxes_)
    write_fluxes(file, group, material, grid,
                 FaceFlows<T>(context.executor.device, material, u, remainder));
}

template void MaterialResults::write(const Context&, ResultFile&, const std::string&,
                                     const Material&, const Subgrid&, const Field<float>&,
                                     const Field<float>*, const Inflows&, Report&) const;
template void MaterialResults::write(const Context&, ResultFile&, const std::string&,
                                     const Material&, const Subgrid&, const Field<double>&,
                                     const Field<double>*, const Inflows&, Report&) const;

}  // namespace halogrid::app
