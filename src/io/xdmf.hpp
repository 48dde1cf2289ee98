#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/scratch_path.hpp"

namespace halogrid {

/// Makes run.xdmf, through which ParaView and VisIt open the fields of run.h5, or removes it if
/// there are none. Returns what it has left undone, and why. It never touches the result.
std::optional<std::string> update_xdmf(const std::filesystem::path& result,
                                       const ScratchPath& draft);

}  // namespace halogrid
