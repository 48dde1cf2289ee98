#include "io/xdmf.hpp"

#include "io/derived_file.hpp"
#include "io/markup.hpp"
#include "io/saved_grid.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

namespace fs = std::filesystem;
using hdf5::Handle;

/// The readers' XML parser takes 10 MB of text in an element.
constexpr Index longest_side = 400'000;

/// In a collection, since ParaView's filters lose the cells of a lone plane.
Markup head(const fs::path& result) {
  return Markup(R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- halogrid replaces this file along with its result, unless this line is changed. -->
<Xdmf Version="2.0"><Domain>
  <Grid Name="{}" GridType="Collection" CollectionType="Spatial">)",
                result.filename().string());
}

Markup edges(Index cells, double size) {
  Markup values;
  for (Index i = 0; i <= cells; ++i) values += Markup(" {:.15g}", static_cast<double>(i) * size);
  return Markup(
      R"(<DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="{}">{} </DataItem>)",
      cells + 1, values);
}

Markup cell_values(const Handle& group, const std::string& place, const std::string& name,
                   const GridShape& shape) {
  const Handle type(H5Dget_type(hdf5::open_object(group, name).get()), "H5Dget_type");
  const std::size_t bytes = H5Tget_size(type.get());
  const char* integer = bytes == 1 ? "Char" : "UInt";
  return Markup(R"(
      <Attribute Name="{0}" AttributeType="Scalar" Center="Cell">
        <DataItem Format="HDF" NumberType="{1}" Precision="{2}" Dimensions="{3} {4}">{5}/{0}</DataItem>
      </Attribute>)",
                name, H5Tget_class(type.get()) == H5T_FLOAT ? "Float" : integer, bytes, shape.ny,
                shape.nx, place);
}

/// It lists the edges, since ParaView and VisIt read an origin and a spacing in opposite orders.
Markup describe_grid(const Handle& group, const std::string& name, const std::string& file_name,
                     const SavedGrid& grid) {
  const std::string place = fmt::format("./{}:/{}", file_name, name);
  Markup values = cell_values(group, place, grid.dataset, grid.shape);
  if (grid.has_mask) values += cell_values(group, place, "active", grid.shape);
  return Markup(R"(
    <Grid Name="{}" GridType="Uniform">
      <Topology TopologyType="2DRectMesh" Dimensions="{} {}"/>{}
      <Geometry GeometryType="VXVY">
        {}
        {}
      </Geometry>
    </Grid>)",
                name, grid.shape.ny + 1, grid.shape.nx + 1, values, edges(grid.shape.nx, grid.dx),
                edges(grid.shape.ny, grid.dy));
}

Markup describe_grids(const fs::path& result, std::optional<std::string>& problem) {
  const std::string file_name = result.filename();
  const Handle file = hdf5::open_to_read(result);
  Markup grids;
  for (const std::string& name : hdf5::member_names(file)) {
    const Handle member = hdf5::open_object(file, name);
    const std::optional<SavedGrid> grid = find_grid(member);
    if (!grid) continue;
    if (file_name != printable(file_name) || file_name.find_first_of(":|") != std::string::npos) {
      problem = "XDMF cannot name a file with ':', '|', control characters or bytes beyond UTF-8";
    } else if (std::max(grid->shape.nx, grid->shape.ny) > longest_side) {
      problem = fmt::format("{} has more than {} cells along a side", name, longest_side);
    } else {
      grids += describe_grid(member, name, file_name, *grid);
    }
  }
  return grids;
}

}  // namespace

std::optional<std::string> update_xdmf(const fs::path& result, const ScratchPath& draft) {
  fs::path path = result;
  if (path.extension() == ".h5") path.replace_extension();
  path += ".xdmf";
  const bool is_own = !is_foreign(path, head(result).text());
  std::optional<std::string> problem;
  try {
    const Markup grids = describe_grids(result, problem);
    if (!grids.text().empty()) {
      if (!is_own) return fmt::format("{} is not this result's, and was left alone", path.string());
      const Markup whole("{}{}\n  </Grid>\n</Domain></Xdmf>\n", head(result), grids);
      replace_with_text(path, draft, whole.text());
      return problem;
    }
  } catch (const RunError& error) {
    problem = error.what();
  }
  // An earlier one would now mislead.
  std::error_code absent;
  if (is_own) fs::remove(path, absent);
  return problem;
}

}  // namespace halogrid
