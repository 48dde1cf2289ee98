// The trials' checks, on data that is spoilt as a faulty device or link would spoil it.

#include <gtest/gtest.h>

#include "health/hash_trial.hpp"
#include "health/link_trial.hpp"
#include "health/sweep_trial.hpp"
#include "lone_rank.hpp"
#include "on_each_device.hpp"

namespace halogrid::health {
namespace {

class Trials : public OnEachDevice {
 protected:
  /// Lets three rounds run, of which the second has a bit flipped at `victim`.
  [[nodiscard]] LoadObserver spoil_second_round(void* victim) const {
    return [this, victim, rounds = 0](Index /*done*/) mutable {
      if (++rounds > 2) return Next::stop;
      flip_lowest_bit(victim);
      return Next::go_on;
    };
  }
};

/// Hands a rank its own messages. Its second exchange is `faulty`.
class FaultyTransport final : public Transport {
 public:
  using Exchange = std::function<void(const Copy&)>;

  FaultyTransport(Device& device, Exchange faulty) : device_(device), faulty_(std::move(faulty)) {}

  std::unique_ptr<Channel> connect(Messages messages) override {
    const Message& sent = messages.sends.front();
    return std::make_unique<Loop>(
        *this, Copy{.to = messages.receives.front().data, .from = sent.data, .bytes = sent.bytes});
  }

  [[nodiscard]] int units() const override { return 0; }

 private:
  class Loop final : public Channel {
   public:
    Loop(FaultyTransport& owner, const Copy& copy) : owner_(owner), copy_(copy) {}

    void exchange(Stream stream) override {
      if (++exchanges_ == 2) {
        owner_.faulty_(copy_);
      } else {
        owner_.device_.copy(copy_, stream);
      }
    }

   private:
    FaultyTransport& owner_;
    Copy copy_;
    int exchanges_ = 0;
  };

  Device& device_;
  Exchange faulty_;
};

TEST_P(Trials, JacobiFindsAnErrorInOneRoundOnly) {
  const std::unique_ptr<Transport> transport = make_mpi_transport(lone_rank(), *device, watchdog);
  SweepTrial trial({lone_rank(), *device, *transport, watchdog}, 2);
  EXPECT_EQ(trial.run(Seconds(0), go_on).wrong_values, 0);
  // Bit 16 of the 52.
  void* victim = reinterpret_cast<std::byte*>(trial.start() + 12'345) + 2;
  const Index wrong = trial.run(Seconds(600), spoil_second_round(victim)).wrong_values;
  EXPECT_GT(wrong, 0);
  EXPECT_LE(wrong, 2 * TiledGrid::tile_cells);
}

TEST_P(Trials, PoseidonFindsAWrongRoundThatWasOverwritten) {
  HashTrial trial(*device, watchdog);
  const LoadResult result = trial.run(Seconds(600), spoil_second_round(trial.elements() + 1001));
  EXPECT_EQ(result.wrong_rounds, 1);
  EXPECT_EQ(result.wrong_values, 0);
}

TEST_P(Trials, PoseidonCountsWrongDigests) {
  HashTrial trial(*device, watchdog);
  for (const Index i : {0, 1001}) flip_lowest_bit(trial.elements() + i);
  EXPECT_EQ(trial.run(Seconds(0), go_on).wrong_values, 2);
}

TEST_P(Trials, ALinkCountsAWrongBitAndAllOfALostMessage) {
  const auto wrong_words = [&](const FaultyTransport::Exchange& faulty) {
    FaultyTransport transport(*device, faulty);
    const Executor executor{lone_rank(), *device, transport, watchdog};
    LinkEnd end(executor, 0);
    end.exchange();
    end.exchange();
    return end.figure().wrong;
  };
  EXPECT_EQ(wrong_words([&](const Copy& copy) {
              device->copy(copy, Stream::main);
              flip_lowest_bit(static_cast<std::byte*>(copy.to) + copy.bytes - 1);
            }),
            1);
  EXPECT_EQ(wrong_words([](const Copy& /*lost*/) {}), LinkEnd::message_bytes(device->info()) / 8);
}

INSTANTIATE_TEST_SUITE_P(On, Trials, testing::Values("cpu", "gpu"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace halogrid::health
