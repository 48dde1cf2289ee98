// The workloads' checks, on results that are spoilt as a faulty device would spoil them.

#include <gtest/gtest.h>

#include "lone_rank.hpp"
#include "on_each_device.hpp"
#include "poseidon/batch.hpp"
#include "workloads/axpby_kernels.hpp"
#include "workloads/fieldmul.hpp"

namespace halogrid {
namespace {

class Faults : public OnEachDevice {
 protected:
  /// Makes two repetitions, and calls `spoil(vectors, repetitions_made)` around them. Returns the
  /// number of wrong elements, and whether the checksum is right.
  [[nodiscard]] std::pair<std::uint64_t, bool> check_axpby(float last_beta,
                                                           const auto& spoil) const {
    constexpr Index size = 10'007;
    const Buffer<float> x(*device, size);
    const Buffer<float> y(*device, size);
    const Buffer<Scalars<float>> scalars(*device, 2, Memory::host);
    const Buffer<Findings> findings(*device, 1, Memory::host);
    const AxpbyVectors<float> vectors{
        .x = x.data(), .y = y.data(), .size = size, .first = 5, .seed = 1};
    scalars.data()[0] = {0, 1};
    scalars.data()[1] = {0.5F, last_beta};
    Checksum checksum(*device);
    const auto kernels = axpby_kernels<float>(*device);
    kernels->fill(vectors);
    for (int repetition = 0; repetition < 2; ++repetition) {
      spoil(vectors, repetition);
      kernels->apply(vectors, {scalars.data() + repetition, 1}, checksum);
    }
    spoil(vectors, 2);
    kernels->check(vectors, scalars.data(), 2, findings.data());
    const std::uint64_t found = checksum.take();
    return {findings.data()->wrong, static_cast<Word>(found - findings.data()->checksum) == 0};
  }
};

TEST_P(Faults, AxpbyFindsSingleWrongBitsAtTheEnd) {
  const auto spoil = [&](const AxpbyVectors<float>& vectors, int repetitions_made) {
    if (repetitions_made < 2) return;
    for (const Index i : {0, 4096, 10'006}) flip_lowest_bit(vectors.y + i);
    flip_lowest_bit(vectors.x + 77);
  };
  EXPECT_EQ(check_axpby(-0.75F, spoil), std::pair(std::uint64_t{4}, true));
}

TEST_P(Faults, AxpbyFindsAWrongBitThatHasFaded) {
  for (const Index i : {0, 10'006}) {
    const auto spoil = [&](const AxpbyVectors<float>& vectors, int repetitions_made) {
      if (repetitions_made == 0) flip_lowest_bit(vectors.y + i);
    };
    EXPECT_EQ(check_axpby(0, spoil), std::pair(std::uint64_t{0}, false));
  }
}

TEST_P(Faults, FieldmulFindsWrongProductsAtTheEnd) {
  Fieldmul<Bn254> fieldmul(*device, watchdog, {5, 1006});
  fieldmul.fill(1);
  fieldmul.run({.repetitions = 1, .duration = {}}, go_on);
  EXPECT_EQ(fieldmul.verify().wrong_values, 0);
  flip_lowest_bit(fieldmul.vectors().product);
  flip_lowest_bit(&fieldmul.vectors().product[1000].words.back());
  EXPECT_EQ(fieldmul.verify().wrong_values, 2);
}

TEST_P(Faults, FieldmulFindsAWrongRoundThatWasOverwritten) {
  Fieldmul<Bls12381> fieldmul(*device, watchdog, {0, 3});
  fieldmul.fill(1);
  int rounds = 0;
  fieldmul.run({.repetitions = 200'000, .duration = {}}, [&](Index /*repetitions*/) {
    if (++rounds <= 2) flip_lowest_bit(fieldmul.vectors().a + 2);
    return Next::go_on;
  });
  const LoadResult result = fieldmul.verify();
  EXPECT_EQ(result.wrong_values, 0);
  EXPECT_EQ(result.wrong_rounds, 1);
}

TEST_P(Faults, PoseidonFindsRepetitionsThatDifferFromTheFirstPass) {
  const std::unique_ptr<Transport> transport = make_mpi_transport(lone_rank(), *device, watchdog);
  const poseidon::Plan plan({.arity = 2, .hashes = 3, .tree_arity = {}}, 0, 1, device->info(),
                            device->available_bytes());
  poseidon::Batch batch({lone_rank(), *device, *transport, watchdog}, plan, poseidon::Counting{});
  batch.run(
      [&](Index /*first*/, std::span<const Uint256> digests) {
        flip_lowest_bit(const_cast<Uint256*>(&digests.back()));
      },
      go_on);
  batch.hold_load(Seconds(0), go_on);
  EXPECT_EQ(batch.result().hashing.wrong_rounds, 1);
}

TEST_P(Faults, PoseidonFindsWrongDigestsAmongItsSamples) {
  const std::unique_ptr<Transport> transport = make_mpi_transport(lone_rank(), *device, watchdog);
  poseidon::Plan plan({.arity = 2, .hashes = 6, .tree_arity = {}, .uploads = true}, 0, 1,
                      device->info(), device->available_bytes());
  plan.partition_size = 3;
  // The device has had the first partition's zeros by the time that the second is read.
  Uint256* first_partition = nullptr;
  const ElementSource source = [&](Index first, std::span<Uint256> piece) {
    device->synchronize(Stream::upload);
    if (first == 0) first_partition = piece.data();
    first_partition[3] = Uint256::of(first == 0 ? 0 : 1);
  };
  poseidon::Batch batch({lone_rank(), *device, *transport, watchdog}, plan, source);
  batch.run({}, go_on);
  EXPECT_EQ(batch.result().checked, 6);
  EXPECT_EQ(batch.result().hashing.wrong_values, 1);
}

INSTANTIATE_TEST_SUITE_P(On, Faults, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace halogrid
