#include "io/output_name.hpp"

#include <unistd.h>

#include "runtime/system_call.hpp"

namespace halogrid {

namespace fs = std::filesystem;

void refuse_output(const fs::path& given, const std::string& cause) {
  throw InputError("cannot write the output {}: {}", given.string(), cause);
}

fs::path follow_output(const fs::path& given) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(given), error);
  // Links to a file that does not exist yet are left over. A loop of links sets the error.
  while (!error && fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  if (error) refuse_output(given, error.message());
  return target;
}

void check_output(const fs::path& given, const fs::path& target, bool overwrite) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(target, absent);
  if (!fs::exists(status)) return;
  if (!fs::is_regular_file(status))
    throw InputError("the output {} exists and is not a regular file", given.string());
  if (!overwrite) throw InputError("the output {} exists; --overwrite replaces it", given.string());
  if (access(target.c_str(), W_OK) != 0) refuse_output(given, errno_text());
}

}  // namespace halogrid
