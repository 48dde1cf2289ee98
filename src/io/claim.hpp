#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <utility>

#include "io/heartbeat.hpp"
#include "io/scratch_path.hpp"
#include "runtime/descriptor.hpp"

namespace halogrid {

/// A job's hold on the name of its output. Drafts are written beside it, and get that name only
/// when they are whole.
class Claim {
 public:
  /// Collective. Throws an AgreedError if the target exists and may not be replaced, if another job
  /// is writing it, or if not every rank can write beside it. See `Heartbeat` for the rest.
  Claim(const Communicator& world, const std::filesystem::path& target, bool overwrite,
        Seconds timeout, const Watchdog::GiveUp& give_up);

  /// With links followed.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  /// Collective. An empty file.
  [[nodiscard]] std::unique_ptr<ScratchPath> new_draft();

  /// A free name beside the target, for one rank's use.
  [[nodiscard]] ScratchPath spare_path() const;

  /// Collective.
  [[nodiscard]] Index free_bytes() const;

  /// Collective, once all ranks have closed the draft. It replaces only the file that was there at
  /// the start, or this job's own. Otherwise it throws a RunError that says where the result is.
  void publish(const ScratchPath& draft);

 private:
  /// A file's inode and size.
  using Identity = std::pair<Index, Index>;

  static std::optional<Identity> identity_of(const std::filesystem::path& path);
  void rename_into_place(const std::filesystem::path& draft);

  const Communicator& world_;
  std::filesystem::path target_;
  ScratchPath path_;
  /// These two are the root's alone.
  Descriptor lock_;
  std::optional<Identity> replaceable_;
  Index drafts_ = 0;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace halogrid
