#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "io/claim.hpp"
#include "io/result_file.hpp"

namespace halogrid {

/// The files that take the name of a job's output one after another, each with the groups of the
/// one before. None changes once it has that name. All functions are collective.
class Output {
 public:
  /// Throws an AgreedError if MPI cannot write there. The claim must outlive it.
  Output(const Executor& executor, Claim& claim);

  /// Sets the root's records, before the first `begin`.
  void describe(JobRecord head) { head_ = std::move(head); }

  /// Before the first `begin`: starts from these groups of an earlier result.
  void carry(std::filesystem::path earlier, std::set<std::string> groups);

  /// The next file, with all groups but this one.
  ResultFile& begin(const std::string& group);

  /// Adds the records to the file that was begun, and gives it the name.
  void publish(const std::vector<Group>& groups, bool complete);

  /// Publishes a copy of the file that was begun, with what `write` adds. That file must have no
  /// datasets of its own yet.
  void publish_checkpoint(const std::function<Group(ResultFile&)>& write);

  [[nodiscard]] bool has_published() const { return has_published_; }
  /// On the root: why the latest XDMF file lacks a field, if it does.
  [[nodiscard]] const std::optional<std::string>& xdmf_problem() const { return xdmf_problem_; }
  [[nodiscard]] Index free_bytes() const { return claim_.free_bytes(); }
  /// Of the groups in the file that was begun.
  [[nodiscard]] Index carried_bytes() const { return carried_bytes_; }

  /// Whether a new file could be this large. Unlike `free_bytes`, it knows of quotas and limits
  /// where the file system can reserve room.
  [[nodiscard]] bool can_reserve(Index bytes) const;

  /// An estimate, from a trial write at the first call for which it matters.
  double seconds_to_save(Index bytes);

 private:
  void give_name(std::unique_ptr<ScratchPath> draft);
  /// A deadline for work on a whole file, which even the slowest healthy disk meets.
  [[nodiscard]] Watchdog::Guard guard_disk(Index bytes) const;
  [[nodiscard]] Index size_on_root(const std::filesystem::path& path) const;
  [[nodiscard]] std::unique_ptr<ScratchPath> copy_of(const Descriptor& source) const;

  Executor executor_;
  Claim& claim_;
  JobRecord head_;
  /// The latest file, and its groups.
  std::filesystem::path source_;
  std::set<std::string> groups_;
  /// The same, if this job has made it.
  Descriptor published_;
  bool has_published_ = false;
  std::optional<std::string> xdmf_problem_;
  std::unique_ptr<ScratchPath> draft_;
  std::unique_ptr<ResultFile> file_;
  Index carried_bytes_ = 0;
  std::optional<double> seconds_per_byte_;
};

}  // namespace halogrid
