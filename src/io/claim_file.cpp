#include "io/claim_file.hpp"

#include <array>
#include <chrono>
#include <ctime>
#include <optional>
#include <random>
#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include "io/output_name.hpp"
#include "runtime/system_call.hpp"
#include "runtime/topology.hpp"

namespace halogrid {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".halogrid-";
constexpr std::string_view claim_suffix = ".claim";
constexpr std::string_view draft_suffix = ".partial";

/// Many heartbeats, and more than the clocks of a cluster differ.
constexpr std::time_t silent_seconds = 600;

/// A lock of the open file, unlike one of the process, survives the closing of another descriptor.
bool use_lock(const Descriptor& file, int command, struct flock& lock) {
  lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1, .l_pid = 0};
  return fcntl(file.get(), command, &lock) == 0;
}

struct Owner {
  std::string host;
  std::string target;
  bool is_this_user = false;
  bool is_silent = false;
  /// Nothing where there are no locks.
  std::optional<bool> holds_lock;

  [[nodiscard]] bool is_dead() const {
    // Some file systems keep each host's locks apart.
    return holds_lock != true && (is_silent || (holds_lock == false && host == host_name()));
  }
};

std::optional<Owner> owner_of(const fs::path& claim) {
  const Descriptor file(claim, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  struct stat status{};
  std::array<char, 1024> text{};
  if (!file || fstat(file.get(), &status) != 0 ||
      file.read(0, std::as_writable_bytes(std::span(text).first(text.size() - 2))) < 0) {
    return std::nullopt;
  }
  Owner owner;
  owner.host = text.data();
  owner.target = text.data() + owner.host.size() + 1;
  owner.is_this_user = status.st_uid == geteuid();
  owner.is_silent = std::time(nullptr) - status.st_mtime > silent_seconds;
  if (struct flock lock{}; use_lock(file, F_OFD_GETLK, lock))
    owner.holds_lock = lock.l_type != F_UNLCK;
  return owner;
}

/// A folder that cannot be listed has none.
std::vector<fs::path> files_beside(const fs::path& claim, std::string_view start,
                                   std::string_view end) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(claim.parent_path(), error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.starts_with(start) && name.ends_with(end) && entry->path() != claim)
      paths.push_back(entry->path());
  }
  return paths;
}

}  // namespace

std::string random_tag() { return fmt::format("{:08x}", std::random_device{}()); }

fs::path new_claim_path(const fs::path& target) {
  const auto now =
      std::chrono::time_point_cast<std::chrono::microseconds>(std::chrono::system_clock::now());
  return target.parent_path() / fmt::format("{}{:014x}{}{}", prefix, now.time_since_epoch().count(),
                                            random_tag(), claim_suffix);
}

fs::path draft_path(const fs::path& claim, Index number) {
  return claim.parent_path() / fmt::format("{}-{}{}", claim.stem().string(), number, draft_suffix);
}

Descriptor create_claim(const fs::path& claim, const fs::path& target, int ranks) {
  Descriptor file(claim, O_RDWR | O_CREAT | O_EXCL);
  // The host is left out where locks fail, since a free lock would then prove nothing.
  struct flock lock{};
  const std::string text = (file && use_lock(file, F_OFD_SETLK, lock) ? host_name() : "") + '\0' +
                           target.filename().string();
  bool written = file && file.write(0, std::as_bytes(std::span(text)));
  // Beats must not need more room later.
  for (int rank = 0; rank < ranks && written; ++rank)
    written = file.write(beat_offset(rank), std::array<std::byte, sizeof(Index)>{});
  if (written && file.sync()) return file;
  refuse_output(target, errno_text());
}

Index beat_offset(int rank) {
  // NFS may write whole pages, of up to this size.
  constexpr Index page_bytes = 65536;
  return (rank + 1) * page_bytes;
}

void remove_leftovers(const fs::path& claim) {
  for (const fs::path& other : files_beside(claim, prefix, claim_suffix)) {
    const std::optional<Owner> owner = owner_of(other);
    if (!owner || !owner->is_this_user || !owner->is_dead()) continue;
    // Another job may be quicker.
    std::error_code gone;
    for (const fs::path& draft : files_beside(other, other.stem().string() + '-', draft_suffix))
      fs::remove(draft, gone);
    fs::remove(other, gone);
  }
}

void refuse_rivals(const fs::path& claim, const fs::path& target) {
  for (const fs::path& other : files_beside(claim, prefix, claim_suffix)) {
    const std::optional<Owner> owner = owner_of(other);
    if (other < claim && owner && owner->holds_lock == true && owner->target == target.filename())
      throw InputError("another job, on {}, is writing {}", owner->host, target.string());
  }
}

}  // namespace halogrid
