#pragma once

#include <memory>

#include "device/device.hpp"

namespace halogrid::cpu {

/// Does all work at once, on `threads` threads. It shares the node's memory with other ranks.
std::unique_ptr<Device> open_device(int threads, int ranks_on_node);

}  // namespace halogrid::cpu
