#include "runtime/host_memory.hpp"

#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <sys/resource.h>

#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

constexpr Index unlimited = std::numeric_limits<Index>::max();

std::optional<Index> number_after(const std::string& key, const std::filesystem::path& path) {
  std::ifstream file(path);
  Index number = 0;
  for (std::string word; file >> word;) {
    if (word == key && file >> number) return number;
  }
  return std::nullopt;
}

/// The size on the line "`key` 123 kB" of a file in /proc.
Index proc_bytes(const char* path, const std::string& key) {
  if (const std::optional<Index> kibibytes = number_after(key, path)) return *kibibytes * 1024;
  throw RunError("{} has no line for {}", path, key);
}

struct CgroupVersion {
  const char* mount;
  const char* limit_file;
  /// The key in memory.stat for what is in use and is no cache.
  const char* in_use;
};
constexpr CgroupVersion cgroup_v1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"};
constexpr CgroupVersion cgroup_v2{"/sys/fs/cgroup", "memory.max", "anon"};

/// The least room under the limits on `group` and the groups above it.
Index cgroup_room(const CgroupVersion& version, const std::filesystem::path& group) {
  const std::filesystem::path folder = version.mount / group.relative_path();
  Index limit = 0;
  if (!(std::ifstream(folder / version.limit_file) >> limit)) limit = unlimited;
  const Index room =
      std::max<Index>(0, limit - number_after(version.in_use, folder / "memory.stat").value_or(0));
  return group.has_relative_path() ? std::min(room, cgroup_room(version, group.parent_path()))
                                   : room;
}

Index available_host_bytes() {
  Index bytes = proc_bytes("/proc/meminfo", "MemAvailable:");
  // SLURM and containers cap a job's memory through either version of cgroups.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.rfind(':') + 1);
    if (line.starts_with("0::")) {
      bytes = std::min(bytes, cgroup_room(cgroup_v2, group));
    } else if (line.find(":memory:") != std::string::npos) {
      bytes = std::min(bytes, cgroup_room(cgroup_v1, group));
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
