#pragma once

#include <memory>

#include "io/input_file.hpp"

namespace halogrid {

/// Opens a root dataset for each term, and reads no array yet. See `InputFile` for errors.
/// `threads` is the most that may read it.
std::unique_ptr<System> open_diagonal_file(InputFile file, const GridRequest& grid, int threads);

}  // namespace halogrid
