#pragma once

#include <filesystem>

#include "io/hdf5.hpp"

// HDF5 has no checksum of the text in a file, and hangs or crashes where that is damaged. So a
// result ends with a seal: 16 bytes beyond HDF5's own end, with a checksum of all but the large
// datasets, which have their own. HDF5 cuts it off if another program changes the file.

namespace halogrid {

/// The file must be closed.
void seal(const std::filesystem::path& path);

/// Whether the file has a seal. Throws a RunError if that does not match. It reads no text.
bool check_seal(const std::filesystem::path& path, const hdf5::Handle& file);

}  // namespace halogrid
