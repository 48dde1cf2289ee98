#include "io/input_file.hpp"

#include <cctype>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "problem/sides.hpp"
#include "runtime/spelling.hpp"

namespace halogrid {
namespace {

/// In lower case, and without anything but letters and digits.
std::string plain(const std::string& name) {
  std::string letters;
  for (const char letter : name) {
    const auto code = static_cast<unsigned char>(letter);
    if (std::isalnum(code) != 0) letters += static_cast<char>(std::tolower(code));
  }
  return letters;
}

bool resembles(const std::string& name, const std::string& wanted) {
  const std::string typed = plain(name);
  const std::string meant = plain(wanted);
  // Any other slip in so short a name would take in a coordinate.
  if (meant.size() == 2)
    return typed == meant || (meant == "x0" && (typed == "xo" || typed == "u0"));
  return typed.starts_with(meant) || typed.ends_with(meant) ||
         edit_distance(typed, meant) <= std::min<std::size_t>(2, meant.size() / 3);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : file_(open_input_file(path)), root_names_(hdf5::member_names(file_)) {
  layout_.name = path.string();
  layout_.files = {path};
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
  used_.insert(*found);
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
  InputArray array = open(*found, Reach::faces);
  used_.insert(*found);
  const Index faces = all_faces(layout_.shape, side).size();
  if (!array.only_value() && array.extents() != std::vector{faces}) {
    throw InputError("{}: '{}' has shape ({}), but the {} side needs ({}): a value for each face",
                     name(), dataset, fmt::join(array.extents(), ", "), term_names[side], faces);
  }
  return keep(dataset, std::move(array));
}

std::optional<double> InputFile::number(const std::string& called) const {
  const std::optional<std::string> attribute = pick(hdf5::attribute_names(file_), called);
  const std::optional<std::string> dataset = find(called);
  std::optional<double> value;
  if (attribute) value = hdf5::read_number(file_, *attribute);
  if (attribute && !value)
    throw InputError("{}: the attribute '{}' must be one real number", name(), *attribute);
  if (!dataset && !value) refuse_stand_ins(called);
  if (!dataset) return value;

  const std::optional<double> stored = open(*dataset, Reach::block).only_value();
  if (!stored) throw InputError("{}: '{}' must be one real number", name(), *dataset);
  if (value && value != stored) {
    throw InputError("{}: '{}' is {} as an attribute and {} as a dataset", name(), called, *value,
                     *stored);
  }
  return stored;
}

void InputFile::refuse_stand_ins(const std::string& dataset) const {
  if (has(dataset)) return;
  for (const std::string& other : root_names_) {
    if (used_.contains(other) || !resembles(other, dataset)) continue;
    throw InputError("{}: '{}' would be ignored; rename it to '{}', or to something less alike",
                     name(), other, dataset);
  }
  for (const std::string& attribute : hdf5::attribute_names(file_)) {
    // netCDF's conventions have a text called `source`.
    if (plain(attribute) != plain(dataset) || !hdf5::read_number(file_, attribute)) continue;
    throw InputError("{}: the attribute '{}' would be ignored; make it a dataset called '{}'",
                     name(), attribute, dataset);
  }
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
