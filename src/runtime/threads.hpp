#pragma once

#include <functional>

#include "runtime/index.hpp"

namespace halogrid {

/// Calls `work` with a share of [0, count) on each of as many threads as get `least_share`. If any
/// throw, it throws what the one with the lowest share did.
void share_out(Index count, int most_threads, const std::function<void(Range)>& work,
               Index least_share = 8192);

}  // namespace halogrid
