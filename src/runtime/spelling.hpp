#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace halogrid {

/// The fewest letters that must be added, dropped or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "; did you mean 'x'?" if one of `names` is close to `typed`, else nothing.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

}  // namespace halogrid
