#include "runtime/host_memory.hpp"

#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include <sys/resource.h>

#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The size on the line "`key` 123 kB" of a file in /proc.
Index proc_bytes(const char* path, const std::string& key) {
  std::ifstream file(path);
  Index kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> kibibytes) return kibibytes * 1024;
  }
  throw RunError("{} has no line for {}", path, key);
}

/// The tightest limit on `group` or a group above it.
Index cgroup_limit(const std::filesystem::path& mount, const std::filesystem::path& group,
                   const char* file) {
  Index limit = 0;
  if (!(std::ifstream(mount / group.relative_path() / file) >> limit)) limit = unlimited;
  return group.has_relative_path() ? std::min(limit, cgroup_limit(mount, group.parent_path(), file))
                                   : limit;
}

Index available_host_bytes() {
  Index bytes = proc_bytes("/proc/meminfo", "MemAvailable:");
  // SLURM and containers cap a job's memory through either version of cgroups.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.rfind(':') + 1);
    if (line.starts_with("0::")) {
      bytes = std::min(bytes, cgroup_limit("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      bytes =
          std::min(bytes, cgroup_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return bytes;
}

Index available_address_space() {
  rlimit limit{};
  check_system(getrlimit(RLIMIT_AS, &limit), "getrlimit");
  if (limit.rlim_cur == RLIM_INFINITY) return unlimited;
  // For alignment, and the stacks and heaps of threads.
  constexpr Index reserve = Index{256} << 20;
  const Index mapped = proc_bytes("/proc/self/status", "VmSize:");
  return std::max<Index>(0, static_cast<Index>(limit.rlim_cur) - mapped - reserve);
}

}  // namespace

Index available_host_share(int ranks_on_node) {
  return std::min(available_host_bytes() / ranks_on_node, available_address_space());
}

}  // namespace halogrid
