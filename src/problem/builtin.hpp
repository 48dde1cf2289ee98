#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "problem/system.hpp"

namespace halogrid {

inline constexpr auto builtin_names =
    std::to_array<std::string_view>({"poisson", "laplace", "dipole", "ones"});

/// `name` is one of `builtin_names`.
std::unique_ptr<System> make_builtin(std::string_view name, Index nx, Index ny);

}  // namespace halogrid
