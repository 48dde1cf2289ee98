#include "io/draft.hpp"

#include <atomic>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>

#include <unistd.h>

#include "runtime/quantities.hpp"
#include "runtime/system_call.hpp"
#include "runtime/topology.hpp"

namespace halogrid {
namespace {

namespace fs = std::filesystem;

/// Global, because a signal handler or a failing rank must find it without unwinding.
std::atomic<const char*> current_draft = nullptr;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

void sync_to_disk(const fs::path& path) {
  const File file = open_file(path, "r");
  check_system(file ? fsync(fileno(file.get())) : -1, fmt::format("syncing {}", path.string()));
}

/// Follows links, so that a link to a larger disk stays one.
fs::path check_target(const fs::path& given, bool overwrite) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(given), error);
  // Links to a file that does not exist yet are left over. A loop of links sets the error.
  while (!error && fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  if (error) throw InputError("cannot write the output {}: {}", given.string(), error.message());
  const fs::file_status status = fs::symlink_status(target, error);
  if (!fs::exists(status)) return target;
  if (!fs::is_regular_file(status)) {
    throw InputError("the output {} exists and is not a regular file", given.string());
  }
  if (!overwrite) throw InputError("the output {} exists; --overwrite replaces it", given.string());
  if (access(target.c_str(), W_OK) != 0) {
    throw InputError("cannot write the output {}: {}", given.string(), errno_text());
  }
  return target;
}

}  // namespace

std::string random_tag() { return fmt::format("{:08x}", std::random_device{}()); }

Draft::Draft(const Communicator& world, const fs::path& target, bool overwrite)
    : world_(world), overwrite_(overwrite) {
  agree(world, [&] {
    if (!world.is_root()) return;
    target_ = check_target(target, overwrite);
    path_ = target_.parent_path() / fmt::format("halogrid-{}.partial", random_tag());
    if (!open_file(path_, "wx")) {
      throw InputError("cannot write the output {}: {}", target.string(), errno_text());
    }
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
  });
  path_ = world.broadcast(path_.string());
  current_draft = path_.c_str();
  try {
    agree(world, [&] {
      if (access(path_.c_str(), W_OK) == 0) return;
      throw InputError(
          "rank {} on {} cannot write the output {}: {}; all ranks must share its folder",
          world.rank(), host_name(), target.string(), errno_text());
    });
  } catch (const AgreedError&) {
    discard();
    throw;
  }
}

Draft::~Draft() { discard(); }

void Draft::require_space(Index bytes) const {
  agree(world_, [&] {
    if (!world_.is_root()) return;
    const std::uintmax_t available = fs::space(path_).available;
    if (std::cmp_less_equal(bytes, available)) return;
    throw InputError("the output needs {}, but {} has {} free; --summary-only needs next to none",
                     format_bytes(bytes), path_.parent_path().string(),
                     format_bytes(static_cast<Index>(available)));
  });
}

void Draft::publish() const {
  sync_to_disk(path_);
  // Unlike rename, link fails if another job has taken the name. Not every file system has links.
  if (!overwrite_ && link(path_.c_str(), target_.c_str()) == 0) {
    fs::remove(path_);
  } else if (!overwrite_ && fs::exists(target_)) {
    throw RunError("{} appeared during the run and was left alone; this run's result is in {}",
                   target_.string(), path_.string());
  } else if (std::rename(path_.c_str(), target_.c_str()) != 0) {
    throw RunError("cannot write {}: {}; this run's result is in {}", target_.string(),
                   errno_text(), path_.string());
  }
}

void Draft::keep() noexcept { current_draft = nullptr; }

void Draft::discard() noexcept {
  // Cleared last, so that a second signal on another thread cannot overtake the first.
  if (const char* path = current_draft) unlink(path);
  current_draft = nullptr;
}

}  // namespace halogrid
