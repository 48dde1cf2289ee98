#pragma once

#include <atomic>
#include <filesystem>

namespace halogrid {

/// The name of a file that is removed with this object, or when the process fails without
/// unwinding. A process may have three at a time.
class ScratchPath {
 public:
  explicit ScratchPath(std::filesystem::path path);
  ~ScratchPath();
  ScratchPath(const ScratchPath&) = delete;
  ScratchPath& operator=(const ScratchPath&) = delete;

  [[nodiscard]] const std::filesystem::path& get() const { return path_; }

  /// Safe in a signal handler.
  static void remove_all() noexcept;

 private:
  std::filesystem::path path_;
  std::atomic<const char*>* entry_;
};

}  // namespace halogrid
