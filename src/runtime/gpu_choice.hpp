#pragma once

#include <optional>
#include <string>
#include <vector>

namespace halogrid {

/// A hardware thread. Positions follow the machine's structure, so near threads have near ones.
struct Core {
  int position = 0;
  int package = 0;
};

struct VisibleGpu {
  std::string uuid;
  /// The cores of the GPU's NUMA domain; empty if unknown.
  std::vector<Core> cores;
};

/// What one rank sees of its node.
struct RankView {
  int rank = 0;
  /// The cores that it is bound to; empty if unknown.
  std::vector<Core> cores;
  /// In CUDA's order, and at least one. Ranks may see different GPUs.
  std::vector<VisibleGpu> gpus;
};

struct GpuPolicy {
  /// Entry r is the visible GPU of the node's r-th rank. Without a map, each takes the nearest.
  std::optional<std::vector<int>> map;
  bool share = false;
};

/// For each rank of one node, the index of its GPU among those that it sees.
/// Throws an InputError that names the ranks and GPUs if the policy cannot be met.
std::vector<int> choose_gpus(const std::string& host, const std::vector<RankView>& ranks,
                             const GpuPolicy& policy);

}  // namespace halogrid
