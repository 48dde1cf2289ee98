#include "io/diagonal_file.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "io/hdf5.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

hdf5::Handle open_file(const std::filesystem::path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    throw InputError("cannot read the input {}: {}", path.string(), errno_text());
  }
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError("the input {} is not a file", path.string());
  }
  const hdf5::Handle file_access = hdf5::new_file_access();
  const hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access.get());
  if (file < 0)
    throw InputError("{} is not a readable HDF5 file: {}", path.string(), hdf5::last_error());
  return {file, "H5Fopen"};
}

/// Slabs are only a few rows high, so a whole row of compressed chunks should stay unpacked.
hdf5::Handle new_dataset_access() {
  constexpr std::size_t slots = 10007;
  constexpr std::size_t bytes = std::size_t{64} << 20U;
  hdf5::Handle access(H5Pcreate(H5P_DATASET_ACCESS), "H5Pcreate");
  hdf5::check(H5Pset_chunk_cache(access.get(), slots, bytes, 1), "H5Pset_chunk_cache");
  return access;
}

std::vector<Index> extents_of(const hdf5::Handle& dataset) {
  const hdf5::Handle space(H5Dget_space(dataset.get()), "H5Dget_space");
  if (H5Sget_simple_extent_type(space.get()) == H5S_NULL) return {0};
  std::array<hsize_t, H5S_MAX_RANK> sizes{};
  const int dimensions = H5Sget_simple_extent_dims(space.get(), sizes.data(), nullptr);
  hdf5::check(dimensions, "H5Sget_simple_extent_dims");
  std::vector<Index> extents;
  for (const hsize_t size : std::span(sizes).first(static_cast<std::size_t>(dimensions))) {
    extents.push_back(
        static_cast<Index>(std::min<hsize_t>(size, std::numeric_limits<Index>::max())));
  }
  return extents;
}

class StoredSystem final : public System {
 public:
  explicit StoredSystem(const DiagonalFile& file)
      : name_(file.path.string()), file_(open_file(file.path)) {
    for (const Term term : all_terms) open_term(term);
    if (!first_array_) {
      if (!file.nx || !file.ny) {
        throw InputError("{}: every dataset is a scalar, so --nx and --ny must give the size",
                         name_);
      }
      shape_ = {.nx = *file.nx, .ny = *file.ny};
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

  void read(Term term, const Block& block, std::span<double> values) const override {
    if (const std::optional<double> scalar = scalars_[term]) {
      std::ranges::fill(values, *scalar);
      return;
    }
    const hdf5::Selection selection(datasets_[term], block);
    read_selection(term, selection.memory.get(), selection.file.get(), values.data());
  }

 private:
  void open_term(Term term) {
    const char* name = term_names[term];
    if (H5Lexists(file_.get(), name, H5P_DEFAULT) == 0) {
      if (term != Term::start) {
        throw InputError(
            "{} has no dataset '{}'; it needs center, west, east, south, north and rhs", name_,
            name);
      }
      scalars_[term] = 0;
      return;
    }
    const hdf5::Handle access = new_dataset_access();
    const hid_t dataset = H5Dopen2(file_.get(), name, access.get());
    if (dataset < 0)
      throw InputError("{}: cannot open '{}' as a dataset: {}", name_, name, hdf5::last_error());
    datasets_[term] = hdf5::Handle(dataset, "H5Dopen2");

    const hdf5::Handle type(H5Dget_type(dataset), "H5Dget_type");
    const H5T_class_t kind = H5Tget_class(type.get());
    if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
      throw InputError("{}: '{}' must hold real numbers", name_, name);
    }

    const std::vector<Index> extents = extents_of(datasets_[term]);
    if (extents.empty()) {
      read_selection(term, H5S_ALL, H5S_ALL, &scalars_[term].emplace());
    } else {
      adopt_shape(term, extents);
    }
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

  void read_selection(Term term, hid_t memory_space, hid_t file_space, double* values) const {
    if (H5Dread(datasets_[term].get(), H5T_NATIVE_DOUBLE, memory_space, file_space, H5P_DEFAULT,
                values) < 0) {
      throw InputError("{}: cannot read '{}': {}", name_, term_names[term], hdf5::last_error());
    }
  }

  std::string name_;
  hdf5::Handle file_;
  PerTerm<hdf5::Handle> datasets_;
  PerTerm<std::optional<double>> scalars_;
  std::optional<Term> first_array_;
  GridShape shape_;
};

}  // namespace

std::unique_ptr<System> open_diagonal_file(const DiagonalFile& file) {
  return std::make_unique<StoredSystem>(file);
}

}  // namespace halogrid
