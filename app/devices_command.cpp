#include "devices_command.hpp"

#include "command.hpp"
#include "runtime/quantities.hpp"

namespace halogrid::app {

Command devices_command() {
  return {.name = "devices",
          .description = "Print each rank's host, cores and GPU",
          .examples = "  mpirun -np 8 halogrid devices --gpu-map 2,3,0,1,6,7,4,5\n",
          .options = {}};
}

std::string describe_ranks(const std::vector<RankInfo>& ranks) {
  std::string text;
  int number = 0;
  for (const auto& [host, cores, device] : ranks) {
    text += fmt::format("rank {} on {}, cores {}: ", number++, host, cores);
    if (device.is_gpu) {
      text += fmt::format(
          "GPU {}, {}, PCI {}, {}\n"
          "  compute capability {}, {} multiprocessors, {} memory, {} L2, peak {:.0f} GB/s\n",
          device.ordinal, device.name, device.pci_id, device.uuid, device.compute_capability,
          device.units, format_bytes(device.memory_bytes), format_bytes(device.cache_bytes),
          device.peak_gbytes_per_second);
    } else {
      text += fmt::format("CPU\n  {}, {} memory on the node\n", counted(device.units, "thread"),
                          format_bytes(device.memory_bytes));
    }
  }
  return text;
}

}  // namespace halogrid::app
