#include "io/seal.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "grid/fingerprint.hpp"
#include "runtime/descriptor.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {
namespace {

using hdf5::Handle;

struct Seal {
  std::array<char, 8> mark{'h', 'a', 'l', 'o', 'g', 'r', 'i', 'd'};
  std::uint64_t checksum = 0;
};

constexpr Index large_bytes = 65536;

std::vector<Range> large_datasets(const Handle& file) {
  std::vector<Range> places;
  for (const std::string& path : hdf5::paths_below(file)) {
    const Handle object = hdf5::open_object(file, path);
    if (H5Iget_type(object.get()) != H5I_DATASET) continue;
    const auto bytes = static_cast<Index>(H5Dget_storage_size(object.get()));
    if (bytes < large_bytes || !hdf5::has_attribute(object, "checksum")) continue;
    places.push_back(Range{0, bytes}.shifted(static_cast<Index>(H5Dget_offset(object.get()))));
  }
  std::ranges::sort(places, {}, &Range::begin);
  return places;
}

std::uint64_t checksum_of(const Descriptor& file, Index size, std::vector<Range> left_out) {
  left_out.push_back({size, size});
  std::vector<std::byte> bytes;
  std::uint64_t checksum = 0;
  Index at = 0;
  for (const Range gap : left_out) {
    for (; at < gap.begin; at += std::ssize(bytes)) {
      bytes.resize(static_cast<std::size_t>(std::min(large_bytes, gap.begin - at)));
      if (file.read(at, bytes) != std::ssize(bytes)) throw RunError("the result cannot be read");
      checksum += fingerprint(at, bytes, 1);
    }
    at = gap.end;
  }
  return checksum;
}

}  // namespace

void seal(const std::filesystem::path& path) {
  const Handle opened = hdf5::open_to_read(path);
  const Descriptor file(path, O_RDWR);
  check_system(file.get(), "opening the result file");
  const Index size = file.size();
  const Seal made{.checksum = checksum_of(file, size, large_datasets(opened))};
  if (!file.write(size, std::as_bytes(std::span(&made, 1))))
    throw RunError("writing the result file failed: {}", errno_text());
}

bool check_seal(const std::filesystem::path& path, const Handle& file) {
  const Descriptor raw(path, O_RDONLY);
  check_system(raw.get(), "opening it");
  const Index size = raw.size() - size_of<Seal>;
  Seal found;
  if (raw.read(size, std::as_writable_bytes(std::span(&found, 1))) != size_of<Seal>)
    throw RunError("its end cannot be read");
  if (found.mark != Seal{}.mark) return false;
  if (found.checksum != checksum_of(raw, size, large_datasets(file)))
    throw RunError("its records do not match their checksum");
  return true;
}

}  // namespace halogrid
