#include "grid/capacity.hpp"

#include <algorithm>
#include <bit>

#include "runtime/errors.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/quantities.hpp"
#include "runtime/topology.hpp"

namespace halogrid {
namespace {

std::string own_node() { return "its node, " + host_name(); }

void require(const Communicator& world, Index bytes, Index available, const std::string& place,
             const std::string& job) {
  agree(world, [&] {
    if (bytes <= available) return;
    throw InputError("{} is too large for memory: rank {} needs at least {} and has {} on {}", job,
                     world.rank(), format_bytes(bytes), format_bytes(available), place);
  });
}

}  // namespace

void require_memory(const Executor& executor, Index bytes, const std::string& job) {
  const Device& device = executor.device;
  require(executor.world, bytes, device.available_bytes(),
          device.info().is_gpu
              ? fmt::format("its GPU, PCI {} on {}", device.info().pci_id, host_name())
              : own_node(),
          job);
}

Index default_count(const Executor& executor, Index wanted, Index bytes_each) {
  const Index available =
      std::ranges::min(executor.world.all_gather(executor.device.available_bytes()));
  const auto fitting =
      static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(available / 2 / bytes_each)));
  return std::clamp<Index>(fitting, 1, wanted);
}

void require_spillable_memory(const Executor& executor, Index bytes, Index resident_bytes,
                              const std::string& job) {
  const Device& device = executor.device;
  require_memory(executor, device.info().is_gpu ? std::min(bytes, resident_bytes) : bytes, job);
  require(executor.world, bytes > device.allowance(resident_bytes) ? bytes : 0,
          available_host_share(executor.world.node().size()), own_node(), job);
}

}  // namespace halogrid
