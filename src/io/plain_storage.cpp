#include "io/plain_storage.hpp"

#include "runtime/descriptor.hpp"
#include "runtime/system_call.hpp"

namespace halogrid {

using hdf5::check;
using hdf5::Handle;

std::optional<PlainStorage> PlainStorage::of(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.get()), "H5Dget_create_plist");
  // A dataset that was never written has no storage, and reads as its fill value.
  if (H5Pget_layout(creation.get()) != H5D_CONTIGUOUS ||
      H5Pget_external_count(creation.get()) != 0 || H5Dget_storage_size(dataset.get()) == 0) {
    return std::nullopt;
  }
  const Handle file(H5Iget_file_id(dataset.get()), "H5Iget_file_id");
  const Handle access(H5Fget_access_plist(file.get()), "H5Fget_access_plist");
  const haddr_t offset = H5Dget_offset(dataset.get());
  if (H5Pget_driver(access.get()) != H5FD_SEC2 || offset == HADDR_UNDEF) return std::nullopt;

  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file.get(), access.get(), &descriptor), "H5Fget_vfd_handle");
  return PlainStorage(*static_cast<int*>(descriptor), static_cast<Index>(offset));
}

void PlainStorage::read(Index first_byte, std::span<std::byte> bytes,
                        std::string_view label) const {
  const Index count = read_at(descriptor_, offset_ + first_byte, bytes);
  if (count == std::ssize(bytes)) return;
  throw InputError("{} cannot be read: {}", label,
                   count < 0 ? errno_text() : "its file is cut short");
}

}  // namespace halogrid
