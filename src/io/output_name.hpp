#pragma once

#include <filesystem>
#include <string>

// All throw an InputError that names the output as it was given.

namespace halogrid {

[[noreturn]] void refuse_output(const std::filesystem::path& given, const std::string& cause);

/// Follows links, so that a link to a larger disk stays one.
std::filesystem::path follow_output(const std::filesystem::path& given);

/// Refuses a target that is there, unless it is a file that may and can be replaced.
void check_output(const std::filesystem::path& given, const std::filesystem::path& target,
                  bool overwrite);

}  // namespace halogrid
