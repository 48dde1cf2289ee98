#pragma once

#include <filesystem>
#include <string_view>

#include "io/scratch_path.hpp"

// Text that halogrid makes from results, and can make again. It knows such a file by its start.

namespace halogrid {

/// Whether something has this name that is not a file with this start.
bool is_foreign(const std::filesystem::path& path, std::string_view start);

/// Writes the text to the draft and renames that. Throws a RunError if it cannot.
void replace_with_text(const std::filesystem::path& target, const ScratchPath& draft,
                       std::string_view text);

}  // namespace halogrid
