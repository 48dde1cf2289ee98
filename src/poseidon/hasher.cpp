#include "poseidon/hasher.hpp"

#include "poseidon/work.hpp"
#include "task/list_work.hpp"

namespace halogrid::poseidon {

Hasher::Hasher(Device& device, Index arity)
    : device_(device),
      instance_{static_cast<std::size_t>(arity)},
      constants_(instance_),
      memory_(device, Arena::bytes_for<Uint256>(std::ssize(constants_.added)) +
                          Arena::bytes_for<FixedFactor>(std::ssize(constants_.factors))),
      on_device_{memory_.upload(constants_.added), memory_.upload(constants_.factors)},
      checksum_(device) {
  // This loads the kernel.
  const Buffer<Uint256> zeros(device, arity + 1);
  queue(zeros.data(), zeros.data() + arity, 1);
  checksum_.take();
}

void Hasher::queue(const Uint256* elements, Uint256* digests, Index count) const {
  with_arity(instance_.arity, [&](auto arity) {
    run_on_list(device_, Hash<arity()>{on_device_, elements, digests}, count, checksum_);
  });
}

Uint256 Hasher::on_host(const Uint256* elements) const {
  return with_arity(instance_.arity,
                    [&](auto arity) { return hash<arity()>(elements, constants_.view()); });
}

}  // namespace halogrid::poseidon
