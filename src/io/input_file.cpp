#include "io/input_file.hpp"

#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "problem/sides.hpp"

namespace halogrid {
namespace {

using hdf5::check;
using hdf5::Handle;

template <class Info>
herr_t add_name(hid_t /*owner*/, const char* name, const Info* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : file_(open_input_file(path)) {
  layout_.name = path.string();
  layout_.files = {path};
  check(H5Literate(file_.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name, &root_names_),
        "H5Literate");
}

bool InputFile::has_vector(const std::string& dataset) const {
  const std::optional<std::string> found = find(dataset);
  return found && open(*found, Reach::block).extents().size() == 1;
}

InputArray InputFile::open_words(const std::string& dataset) const {
  if (const std::optional<std::string> found = find(dataset))
    return open(*found, Reach::rows_of_words);
  throw InputError("{} has no dataset '{}' at its root", name(), dataset);
}

std::optional<InputValues> InputFile::open_cells(const std::string& dataset, Reach reach) {
  const std::optional<std::string> found = find(dataset);
  if (!found) return std::nullopt;
  InputArray array = open(*found, reach);
  if (!array.only_value()) {
    adopt_shape(dataset, array.extents());
    layout_.uniform_inside = false;
    reads_directly_ = reads_directly_ && array.reads_directly();
    layout_.panel_columns = std::min(layout_.panel_columns, array.panel_columns());
  } else if (!first_array_ && array.extents().size() == 2) {
    // MATLAB's scalars look like this, so it is the grid's shape only if no larger one follows.
    layout_.shape = {.nx = 1, .ny = 1};
  }
  return keep(dataset, std::move(array));
}

void InputFile::settle_shape(const GridRequest& request) {
  GridShape& shape = layout_.shape;
  if (!first_array_ && request.nx && request.ny) shape = {.nx = *request.nx, .ny = *request.ny};
  if (!first_array_ && shape.cells() == 0) {
    throw InputError("{}: every dataset is a scalar, so --nx and --ny must give the size", name());
  }
  if (request.nx.value_or(shape.nx) != shape.nx || request.ny.value_or(shape.ny) != shape.ny) {
    throw InputError("{}: its arrays have nx = {} and ny = {}; leave out --nx and --ny", name(),
                     shape.nx, shape.ny);
  }
  shape.periodic_x = request.periodic_x;
  shape.periodic_y = request.periodic_y;
  check_limits(shape);
}

std::optional<InputValues> InputFile::open_faces(const std::string& dataset, Term side) {
  const std::optional<std::string> found = find(dataset);
  if (!found) return std::nullopt;
  InputArray array = open(*found, Reach::block);
  const Index faces = all_faces(layout_.shape, side).size();
  if (!array.only_value() && array.extents() != std::vector{faces}) {
    throw InputError("{}: '{}' has shape ({}), but the {} side needs ({}): a value for each face",
                     name(), dataset, fmt::join(array.extents(), ", "), term_names[side], faces);
  }
  return keep(dataset, std::move(array));
}

std::optional<double> InputFile::number(const std::string& attribute) const {
  std::vector<std::string> names;
  check(H5Aiterate2(file_.get(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name, &names),
        "H5Aiterate2");
  const std::optional<std::string> found = pick(std::move(names), attribute);
  if (!found) return std::nullopt;

  const Handle handle(H5Aopen(file_.get(), found->c_str(), H5P_DEFAULT), "H5Aopen");
  const Handle space(H5Aget_space(handle.get()), "H5Aget_space");
  double value = 0;
  if (H5Sget_simple_extent_npoints(space.get()) != 1 ||
      H5Aread(handle.get(), H5T_NATIVE_DOUBLE, &value) < 0) {
    throw InputError("{}: the attribute '{}' must be one real number", name(), *found);
  }
  return value;
}

std::optional<std::string> InputFile::find(const std::string& dataset) const {
  return pick(root_names_, dataset);
}

std::optional<std::string> InputFile::pick(std::vector<std::string> names,
                                           const std::string& wanted) const {
  std::erase_if(names, [&](const std::string& other) {
    return strcasecmp(other.c_str(), wanted.c_str()) != 0;
  });
  if (names.empty()) return std::nullopt;
  if (names.size() > 1) throw InputError("{} has both '{}' and '{}'", name(), names[0], names[1]);
  return names.front();
}

InputArray InputFile::open(const std::string& dataset, Reach reach) const {
  return {file_, dataset, fmt::format("{}: '{}'", name(), dataset), reach};
}

InputValues InputFile::keep(const std::string& dataset, InputArray array) {
  layout_.files.insert(layout_.files.end(), array.files().begin(), array.files().end());
  if (const std::optional<double> value = array.only_value())
    return {.name = dataset, .scalar = *value};
  return {.name = dataset,
          .read_array =
              std::bind_front(&InputArray::read, std::make_shared<InputArray>(std::move(array)))};
}

void InputFile::adopt_shape(const std::string& dataset, const std::vector<Index>& extents) {
  if (extents.size() != 2) {
    throw InputError("{}: '{}' has shape ({}); it must be (ny, nx) or a scalar", name(), dataset,
                     fmt::join(extents, ", "));
  }
  GridShape& shape = layout_.shape;
  if (!first_array_) {
    first_array_ = dataset;
    shape = {.nx = extents[1], .ny = extents[0]};
  } else if (extents != std::vector{shape.ny, shape.nx}) {
    throw InputError("{}: '{}' has shape ({}), but '{}' has shape ({}, {}){}", name(), dataset,
                     fmt::join(extents, ", "), *first_array_, shape.ny, shape.nx,
                     extents == std::vector{shape.nx, shape.ny} ? "; is one transposed?" : "");
  }
}

}  // namespace halogrid
