#include "io/derived_file.hpp"

#include <cstdio>
#include <span>
#include <string>

#include "runtime/descriptor.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {

bool is_foreign(const std::filesystem::path& path, std::string_view start) {
  std::error_code absent;
  if (!std::filesystem::exists(std::filesystem::symlink_status(path, absent))) return false;
  const Descriptor file(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  std::string found(start.size(), '\0');
  return !file || file.read(0, std::as_writable_bytes(std::span(found))) < 0 || found != start;
}

void replace_with_text(const std::filesystem::path& target, const ScratchPath& draft,
                       std::string_view text) {
  const Descriptor file(draft.get(), O_WRONLY | O_CREAT);
  if (!file || !file.write(0, std::as_bytes(std::span(text))) || !file.sync() ||
      std::rename(draft.get().c_str(), target.c_str()) != 0) {
    throw RunError("cannot write {}: {}", target.string(), errno_text());
  }
}

}  // namespace halogrid
