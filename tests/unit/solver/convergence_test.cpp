#include "solver/convergence.hpp"

#include <cmath>
#include <functional>

#include <gtest/gtest.h>

#include "device/scramble.hpp"

namespace halogrid {
namespace {

constexpr Index most_sweeps = 10'000'000;

Outcome outcome_of(const std::function<double(double sweeps)>& residual, Index check_every = 100) {
  ConvergenceTest test(1e-8, most_sweeps, {.nx = 30, .ny = 20}, 0x1p-52);
  for (Index sweeps = 0;; sweeps = std::min(sweeps + check_every, most_sweeps)) {
    if (const auto outcome = test.judge(sweeps, residual(static_cast<double>(sweeps))))
      return *outcome;
  }
}

TEST(Convergence, SlowDecayIsNoStall) {
  EXPECT_EQ(outcome_of([](double k) { return std::exp(-2e-6 * k); }), Outcome::converged);
  EXPECT_EQ(outcome_of([](double k) { return std::exp(-1e-8 * k); }), Outcome::out_of_sweeps);
}

TEST(Convergence, ALongHumpIsNoStall) {
  for (const double peak : {3e3, 1e4, 4.7e4, 2e5}) {
    const auto hump = [peak](double k) { return (1 + 50 * k / peak) * std::exp(-k / peak); };
    EXPECT_EQ(outcome_of(hump), Outcome::converged) << peak;
    const auto alternating = [&](double k) { return hump(k) * (1 + 0.1 * std::fmod(k, 2)); };
    EXPECT_EQ(outcome_of(alternating, 33), Outcome::converged) << peak;
  }
}

TEST(Convergence, AFlatOrNoisyFloorIsAStall) {
  EXPECT_EQ(outcome_of([](double k) { return std::exp(-1e-3 * k) + 1e-6; }), Outcome::stalled);
  const auto noise = [](double k) {
    return static_cast<double>(scramble(static_cast<std::uint64_t>(k)) % 1000);
  };
  EXPECT_EQ(outcome_of([&](double k) { return std::exp(-1e-3 * k) + 1e-6 + 1e-10 * noise(k); }),
            Outcome::stalled);
}

TEST(Convergence, GrowthIsDivergence) {
  EXPECT_EQ(outcome_of([](double k) { return std::exp(1e-4 * k); }), Outcome::diverged);
}

}  // namespace
}  // namespace halogrid
