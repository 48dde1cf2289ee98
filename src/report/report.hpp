#pragma once

#include <filesystem>
#include <span>

#include "report/document.hpp"

namespace halogrid::report {

/// Describes each result, and compares them. Only `for_page` reads the large datasets, and checks
/// them. Throws an InputError that names a file that is no sound result.
Document compose(std::span<const std::filesystem::path> paths, bool for_page);

}  // namespace halogrid::report
