#include "workloads/fieldmul.hpp"

#include "task/list_work.hpp"

namespace halogrid {
namespace {

/// Calls `visit(first, piece)` for pieces of [0, count), all in the same host memory.
void for_each_piece(Device& device, Index count,
                    const std::function<void(Index, std::span<Uint256>)>& visit) {
  constexpr Index piece_elements = Index{1} << 19;
  const Buffer<Uint256> host(device, std::min(count, piece_elements), Memory::host);
  for (Index first = 0; first < count; first += piece_elements)
    visit(first, {host.data(), static_cast<std::size_t>(std::min(piece_elements, count - first))});
}

void copy_now(Device& device, Uint256* to, const Uint256* from, Index count) {
  queue_copy(device, to, from, count);
  device.synchronize(Stream::main);
}

/// A round takes about a tenth of a second. Fewer elements than `least` take no less time.
Index round_repetitions(const DeviceInfo& device, Index count) {
  const Index products = Index{1} << (device.is_gpu ? 32 : 20);
  const Index least = device.is_gpu ? Index{1} << 16 : 16;
  return ceil_div(products, std::max(count, least));
}

}  // namespace

template <class Prime>
Fieldmul<Prime>::Fieldmul(Device& device, Watchdog& watchdog, Range own)
    : device_(device),
      watchdog_(watchdog),
      own_(own),
      memory_(device, 3 * padded(own.size())),
      vectors_{memory_.data(), memory_.data() + padded(own.size()),
               memory_.data() + 2 * padded(own.size())},
      checksum_(device),
      load_(watchdog, checksum_) {
  // This loads the kernel. The products of zeros add nothing to the checksum.
  if (device.info().is_gpu) multiply(1);
}

template <class Prime>
void Fieldmul<Prime>::fill(std::uint64_t seed) {
  static_cast<void>(sum_of(fieldmul::Fill<Prime>{vectors_, own_.begin, seed}));
}

template <class Prime>
void Fieldmul<Prime>::fill(const ElementSource& a, const ElementSource& b) {
  for_each_piece(device_, own_.size(), [&](Index first, std::span<Uint256> piece) {
    a(own_.begin + first, piece);
    copy_now(device_, vectors_.a + first, piece.data(), std::ssize(piece));
    b(own_.begin + first, piece);
    copy_now(device_, vectors_.b + first, piece.data(), std::ssize(piece));
  });
}

template <class Prime>
void Fieldmul<Prime>::run(const LoadLength& length, const LoadObserver& observe) {
  if (own_.empty()) return;
  load_.run(length, round_repetitions(device_.info(), own_.size()), observe,
            [&](Index repetitions) { multiply(repetitions); });
}

template <class Prime>
LoadResult Fieldmul<Prime>::verify() {
  const auto wrong = static_cast<Index>(sum_of(fieldmul::CountWrong<Prime>{vectors_}));
  return load_.result(wrong, static_cast<Word>(sum_of(fieldmul::SumProducts{vectors_})));
}

template <class Prime>
void Fieldmul<Prime>::save(const Uint256* vector, const ElementSink& sink) const {
  for_each_piece(device_, own_.size(), [&](Index first, std::span<Uint256> piece) {
    copy_now(device_, piece.data(), vector + first, std::ssize(piece));
    sink(own_.begin + first, piece);
  });
}

template <class Prime>
void Fieldmul<Prime>::multiply(Index repetitions) const {
  if (own_.empty()) return;
  const fieldmul::Multiply<Prime> once{vectors_};
  if constexpr (with_cuda) {
    if (device_.info().is_gpu && fits_into_cache()) {
      return cuda::run_on_list(device_, fieldmul::MultiplyInCache<Prime>{once, repetitions},
                               own_.size(), checksum_);
    }
  }
  for (Index r = 0; r < repetitions; ++r) run_on_list(device_, once, own_.size(), checksum_);
}

template <class Prime>
std::uint64_t Fieldmul<Prime>::sum_of(const auto& work) {
  run_on_list(device_, work, own_.size(), checksum_);
  const Watchdog::Guard guard(watchdog_, "the device");
  return checksum_.take();
}

template class Fieldmul<Bn254>;
template class Fieldmul<Bls12381>;

}  // namespace halogrid
