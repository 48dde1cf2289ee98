#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace halogrid {

/// Bad options or input, which the user can mend. Ranks share these through `agree`.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A failure of a device, the network or a disk. One rank's failure ends the whole job.
class RunError : public std::runtime_error {
 public:
  template <class... Args>
  explicit RunError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace halogrid
