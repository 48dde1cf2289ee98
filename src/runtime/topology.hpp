#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/gpu_choice.hpp"

struct hwloc_topology;

namespace halogrid {

/// The operating system's numbers of the cores that this process may run on, in rising order.
std::vector<int> bound_cores();

/// Rising numbers as "0-3,8".
std::string format_core_list(const std::vector<int>& cores);

std::string host_name();

/// This node's packages and NUMA domains.
class Topology {
 public:
  Topology();

  [[nodiscard]] std::vector<Core> locate(const std::vector<int>& cores) const;

  /// The cores next to the device at "0000:3b:00.0"; empty if the system does not say.
  [[nodiscard]] std::vector<Core> cores_near(const std::string& pci_id) const;

 private:
  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
};

}  // namespace halogrid
