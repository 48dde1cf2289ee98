#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "problem/system.hpp"

namespace halogrid {

struct DiagonalFile {
  std::filesystem::path path;
  /// Needed only if every dataset is a scalar. Otherwise they must match the arrays.
  std::optional<Index> nx;
  std::optional<Index> ny;
  bool periodic_x = false;
  bool periodic_y = false;
};

/// Opens a file with a root dataset for each term, and reads no array yet. Not collective.
/// Throws an InputError that names the file, the dataset and what is wrong with it.
std::unique_ptr<System> open_diagonal_file(const DiagonalFile& file);

}  // namespace halogrid
