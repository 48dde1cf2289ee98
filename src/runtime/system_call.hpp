#pragma once

#include <cerrno>
#include <string>
#include <string_view>
#include <system_error>

#include "runtime/errors.hpp"

namespace halogrid {

inline std::string errno_text() { return std::generic_category().message(errno); }

/// For calls that return a negative number and set errno when they fail.
inline void check_system(int status, std::string_view call) {
  if (status < 0) throw RunError("{} failed: {}", call, errno_text());
}

}  // namespace halogrid
