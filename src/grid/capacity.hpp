#pragma once

#include <string>

#include "grid/executor.hpp"

namespace halogrid {

/// Collective. `wanted`, or the largest power of two that takes at most half of any rank's memory.
Index default_count(const Executor& executor, Index wanted, Index bytes_each);

/// Collective. Throws an AgreedError that names `job` unless every rank's `bytes` fit its device.
void require_memory(const Executor& executor, Index bytes, const std::string& job);

/// The same for memory that may spill from a GPU to its host, all but `resident_bytes` of it.
void require_spillable_memory(const Executor& executor, Index bytes, Index resident_bytes,
                              const std::string& job);

}  // namespace halogrid
