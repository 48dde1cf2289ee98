#pragma once

#include <string>

#include "grid/executor.hpp"

namespace halogrid {

/// Collective. Throws an AgreedError that names `job` unless every rank's `bytes` fit its device.
void require_memory(const Executor& executor, Index bytes, const std::string& job);

}  // namespace halogrid
