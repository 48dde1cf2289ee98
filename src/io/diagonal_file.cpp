#include "io/diagonal_file.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

#include "io/input_array.hpp"
#include "runtime/errors.hpp"

namespace halogrid {
namespace {

class StoredSystem final : public System {
 public:
  explicit StoredSystem(const DiagonalFile& file) : name_(file.path.string()), files_{file.path} {
    const hdf5::Handle handle = open_input_file(file.path);
    const std::vector<std::string> names = root_names(handle);
    for (const Term term : all_terms) open_term(handle, names, term);

    if (!first_array_ && file.nx && file.ny) shape_ = {.nx = *file.nx, .ny = *file.ny};
    if (!first_array_ && shape_.cells() == 0) {
      throw InputError("{}: every dataset is a scalar, so --nx and --ny must give the size", name_);
    }
    if (file.nx.value_or(shape_.nx) != shape_.nx || file.ny.value_or(shape_.ny) != shape_.ny) {
      throw InputError("{}: its arrays have nx = {} and ny = {}; leave out --nx and --ny", name_,
                       shape_.nx, shape_.ny);
    }
    shape_.periodic_x = file.periodic_x;
    shape_.periodic_y = file.periodic_y;
    check_limits(shape_);
  }

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] GridShape shape() const override { return shape_; }
  [[nodiscard]] bool uniform_inside() const override { return !first_array_; }
  [[nodiscard]] Index panel_columns() const override { return panel_columns_; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const override { return files_; }

  void read(Term term, const Block& block, std::span<double> values) const override {
    if (const std::optional<InputArray>& array = arrays_[term]) {
      array->read(block, values);
    } else {
      std::ranges::fill(values, scalars_[term]);
    }
  }

 private:
  void open_term(const hdf5::Handle& file, std::vector<std::string> names, Term term) {
    const char* name = term_names[term];
    std::erase_if(names,
                  [&](const std::string& other) { return strcasecmp(other.c_str(), name) != 0; });
    if (names.empty() && term == Term::start) return;
    if (names.empty()) {
      throw InputError("{} has no dataset '{}'; it needs center, west, east, south, north and rhs",
                       name_, name);
    }
    if (names.size() > 1) throw InputError("{} has both '{}' and '{}'", name_, names[0], names[1]);

    InputArray array(file, names.front(), fmt::format("{}: '{}'", name_, names.front()));
    files_.insert(files_.end(), array.files().begin(), array.files().end());
    if (const std::optional<double> value = array.only_value()) {
      scalars_[term] = *value;
      // MATLAB's scalars look like this, so it is the grid's shape only if no larger one follows.
      if (!first_array_ && array.extents().size() == 2) shape_ = {.nx = 1, .ny = 1};
      return;
    }
    adopt_shape(term, array.extents());
    panel_columns_ = std::min(panel_columns_, array.panel_columns());
    arrays_[term] = std::move(array);
  }

  void adopt_shape(Term term, const std::vector<Index>& extents) {
    if (extents.size() != 2) {
      throw InputError("{}: '{}' has shape ({}); it must be (ny, nx) or a scalar", name_,
                       term_names[term], fmt::join(extents, ", "));
    }
    if (!first_array_) {
      first_array_ = term;
      shape_ = {.nx = extents[1], .ny = extents[0]};
    } else if (extents != std::vector{shape_.ny, shape_.nx}) {
      throw InputError("{}: '{}' has shape ({}), but '{}' has shape ({}, {}){}", name_,
                       term_names[term], fmt::join(extents, ", "), term_names[*first_array_],
                       shape_.ny, shape_.nx,
                       extents == std::vector{shape_.nx, shape_.ny} ? "; is one transposed?" : "");
    }
  }

  std::string name_;
  std::vector<std::filesystem::path> files_;
  PerTerm<std::optional<InputArray>> arrays_;
  PerTerm<double> scalars_;
  std::optional<Term> first_array_;
  GridShape shape_;
  Index panel_columns_ = GridShape::max_nx;
};

}  // namespace

std::unique_ptr<System> open_diagonal_file(const DiagonalFile& file) {
  return std::make_unique<StoredSystem>(file);
}

}  // namespace halogrid
