#include "io/claim.hpp"

#include <cstdio>

#include <sys/stat.h>
#include <unistd.h>

#include "io/claim_file.hpp"
#include "io/output_name.hpp"
#include "runtime/system_call.hpp"
#include "runtime/topology.hpp"

namespace halogrid {
namespace {

namespace fs = std::filesystem;

fs::path agree_on_target(const Communicator& world, const fs::path& given, bool overwrite) {
  std::string target;
  agree(world, [&] {
    if (!world.is_root()) return;
    target = follow_output(given);
    check_output(given, target, overwrite);
  });
  return world.broadcast(target);
}

}  // namespace

Claim::Claim(const Communicator& world, const fs::path& target, bool overwrite, Seconds timeout,
             const Watchdog::GiveUp& give_up)
    : world_(world),
      target_(agree_on_target(world, target, overwrite)),
      path_(world.broadcast(new_claim_path(target_))) {
  agree(world, [&] {
    if (!world.is_root()) return;
    remove_leftovers(path_.get());
    lock_ = create_claim(path_.get(), target_, world.size());
    refuse_rivals(path_.get(), target_);
    if (overwrite) replaceable_ = identity_of(target_);
  });
  agree(world, [&] {
    if (access(path_.get().c_str(), W_OK) == 0) return;
    throw InputError(
        "rank {} on {} cannot write the output {}: {}; all ranks must share its folder",
        world.rank(), host_name(), target.string(), errno_text());
  });
  heartbeat_.emplace(world, path_.get(), timeout, give_up);
}

std::unique_ptr<ScratchPath> Claim::new_draft() {
  auto draft = std::make_unique<ScratchPath>(draft_path(path_.get(), ++drafts_));
  if (world_.is_root()) {
    const Descriptor file(draft->get(), O_WRONLY | O_CREAT | O_EXCL);
    if (!file) throw RunError("cannot write the output {}: {}", target_.string(), errno_text());
    if (struct stat old{}; stat(target_.c_str(), &old) == 0)
      fs::permissions(draft->get(), fs::perms(old.st_mode) | fs::perms::owner_write);
  }
  world_.barrier();
  return draft;
}

ScratchPath Claim::spare_path() const { return ScratchPath(draft_path(path_.get(), 0)); }

Index Claim::free_bytes() const {
  return static_cast<Index>(
      world_.max(world_.is_root() ? static_cast<double>(fs::space(path_.get()).available) : 0));
}

void Claim::publish(const ScratchPath& draft) {
  if (world_.is_root()) {
    const Descriptor file(draft.get(), O_RDONLY);
    if (!file || !file.sync()) throw RunError("syncing the result failed: {}", errno_text());
    rename_into_place(draft.get());
    // This makes the name last through a power cut, on the file systems that need and allow it.
    static_cast<void>(Descriptor(target_.parent_path(), O_RDONLY).sync());
    remove_leftovers(path_.get());
  }
  world_.barrier();
}

std::optional<Claim::Identity> Claim::identity_of(const fs::path& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return std::nullopt;
  return Identity{static_cast<Index>(status.st_ino), status.st_size};
}

void Claim::rename_into_place(const fs::path& draft) {
  const std::optional<Identity> own = identity_of(draft);
  std::string problem;
  // Unlike rename, link fails if the name is taken. Not every file system has links.
  if (link(draft.c_str(), target_.c_str()) != 0) {
    if (const std::optional<Identity> found = identity_of(target_);
        found && found != replaceable_) {
      problem = "it appeared or changed during the run, and was left alone";
    } else if (std::rename(draft.c_str(), target_.c_str()) != 0) {
      problem = errno_text();
    }
  }
  replaceable_ = own;
  if (problem.empty()) return;
  const fs::path kept = draft.parent_path() / fmt::format("halogrid-{}.h5", random_tag());
  const bool renamed = std::rename(draft.c_str(), kept.c_str()) == 0;
  throw RunError("cannot write {}: {}{}", target_.string(), problem,
                 renamed ? "; this run's result is in " + kept.string() : "");
}

}  // namespace halogrid
