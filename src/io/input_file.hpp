#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/input_array.hpp"
#include "problem/input.hpp"

namespace halogrid {

/// What the options say of an input's grid.
struct GridRequest {
  /// Needed only if every dataset is a scalar. Otherwise they must match the arrays.
  std::optional<Index> nx;
  std::optional<Index> ny;
  bool periodic_x = false;
  bool periodic_y = false;
};

/// Finds the root datasets of a user's file, whatever their letter case, and checks that they fit
/// one grid. Not collective. An InputError names the file, the dataset and what is wrong with it.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return layout_.name; }
  [[nodiscard]] bool has(const std::string& dataset) const { return find(dataset).has_value(); }
  [[nodiscard]] bool has_vector(const std::string& dataset) const;

  /// A dataset of 64-bit words that must be there, and has no part in the grid.
  [[nodiscard]] InputArray open_words(const std::string& dataset) const;

  /// An (ny, nx) array or a scalar. The values outlive this object.
  std::optional<InputValues> open_cells(const std::string& dataset, Reach reach = Reach::block);

  /// Call it once the cells' datasets are open.
  void settle_shape(const GridRequest& request);

  /// A vector with a value for each face of a side, or a scalar. The shape must be settled.
  std::optional<InputValues> open_faces(const std::string& dataset, Term side);

  /// A root attribute or dataset that must be one number.
  [[nodiscard]] std::optional<double> number(const std::string& called) const;

  /// If the dataset is absent, refuses anything not opened so far that seems to be meant for it.
  void refuse_stand_ins(const std::string& dataset) const;

  /// Whether `InputArray::reads_directly` holds for all arrays of cells opened so far.
  [[nodiscard]] bool reads_directly() const { return reads_directly_; }

  /// Of the datasets opened so far.
  [[nodiscard]] const InputLayout& layout() const { return layout_; }

 private:
  [[nodiscard]] std::optional<std::string> find(const std::string& dataset) const;
  [[nodiscard]] std::optional<std::string> pick(std::vector<std::string> names,
                                                const std::string& wanted) const;
  [[nodiscard]] InputArray open(const std::string& dataset, Reach reach) const;
  InputValues keep(const std::string& dataset, InputArray array);
  void adopt_shape(const std::string& dataset, const std::vector<Index>& extents);

  hdf5::Handle file_;
  std::vector<std::string> root_names_;
  std::set<std::string> used_;
  InputLayout layout_;
  std::optional<std::string> first_array_;
  bool reads_directly_ = true;
};

}  // namespace halogrid
