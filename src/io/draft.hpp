#pragma once

#include <filesystem>
#include <string>

#include "runtime/communicator.hpp"
#include "runtime/index.hpp"

namespace halogrid {

/// A file that is written beside its target and gets the target's name only when it is whole.
/// A process has at most one at a time.
class Draft {
 public:
  /// Collective. Throws an AgreedError if the target exists and may not be replaced, or if not
  /// every rank can write beside it.
  Draft(const Communicator& world, const std::filesystem::path& target, bool overwrite);
  /// Removes the draft unless it was published.
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Collective. Throws an AgreedError if the file system has less room than this.
  void require_space(Index bytes) const;

  /// For one rank, after all have closed the file and called `keep`. It never replaces a file
  /// without leave: if it cannot publish, it throws a RunError that says where the draft is.
  void publish() const;

  /// From now on, a failure leaves the draft where it is.
  static void keep() noexcept;

  /// Removes the current draft, if any. Safe in a signal handler.
  static void discard() noexcept;

 private:
  const Communicator& world_;
  std::filesystem::path target_;
  std::filesystem::path path_;
  bool overwrite_;
};

/// Eight random hexadecimal digits.
std::string random_tag();

}  // namespace halogrid
