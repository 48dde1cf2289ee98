#include "grid/fingerprint.hpp"

#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace halogrid {
namespace {

RC_GTEST_PROP(Fingerprint, AddsUpOverPartsAndTellsChanges, ()) {
  const auto draw = [](Index least, Index end) {
    return *rc::gen::resize(100, rc::gen::inRange(least, end));
  };
  const Index size = draw(2, 3000);
  std::vector<double> values(static_cast<std::size_t>(size), *rc::gen::element(0.0, 1.0, -0.1));
  const auto part = [&](Index first, Index end) {
    return fingerprint(first, std::as_bytes(std::span(values.data() + first, values.data() + end)),
                       8);
  };
  const std::uint64_t whole = part(0, size);
  const Index cut = draw(1, size);
  RC_ASSERT(part(0, cut) + part(cut, size) == whole);

  double& changed = *(values.data() + cut);
  std::as_writable_bytes(std::span(&changed, 1))[static_cast<std::size_t>(draw(0, 8))] ^=
      std::byte{1} << draw(0, 8);
  const std::uint64_t flipped = part(0, size);
  RC_ASSERT(flipped != whole);
  std::swap(changed, values.front());
  RC_ASSERT(part(0, size) != flipped);
}

}  // namespace
}  // namespace halogrid
