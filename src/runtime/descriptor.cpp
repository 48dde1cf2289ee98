#include "runtime/descriptor.hpp"

#include <vector>

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

template <class Transfer, class Byte>
Index transfer_all(Transfer transfer, int descriptor, Index offset, std::span<Byte> bytes) {
  Index done = 0;
  while (done < std::ssize(bytes)) {
    const std::span<Byte> rest = bytes.subspan(static_cast<std::size_t>(done));
    const ssize_t count = transfer(descriptor, rest.data(), rest.size(), offset + done);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return -1;
    if (count == 0) break;
    done += count;
  }
  return done;
}

}  // namespace

Index read_at(int descriptor, Index offset, std::span<std::byte> bytes) {
  return transfer_all(pread, descriptor, offset, bytes);
}

Descriptor::Descriptor(const std::filesystem::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool Descriptor::write(Index offset, std::span<const std::byte> bytes) const {
  return transfer_all(pwrite, number_, offset, bytes) == std::ssize(bytes);
}

bool Descriptor::sync() const { return fsync(number_) == 0; }

Index Descriptor::size() const {
  struct stat status{};
  check_system(fstat(number_, &status), "fstat");
  return status.st_size;
}

std::optional<std::string> why_it_cannot_grow(const std::filesystem::path& path) {
  const Descriptor file(path, O_WRONLY);
  const std::vector<std::byte> zeros(std::size_t{64} << 10U);
  if (file && file.write(file.size(), zeros) && file.sync()) return std::nullopt;
  return errno_text();
}

}  // namespace halogrid
