#include "plan/rate_search.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

namespace outboard::testing {
namespace {

// From the emulated device to a data-centre card.
constexpr std::array true_rates{1e9, 4e9, 3e10, 3e11, 1e12, 5e12, 5e13};

struct SimulatedDevice {
  double rate;
  std::function<double()> next_wait = [] { return 0; };
  std::int64_t room_for_order = 1 << 20;
  int trials = 0;
  double spent = 0;

  double measured() {
    return search_rate([&](std::int64_t order) -> TimedProduct {
      if (order > room_for_order) return {};
      const double flops = 2 * std::pow(order, 3);
      const double seconds = 2e-5 + flops / rate + next_wait();
      ++trials;
      spent += seconds;
      return {flops, seconds};
    });
  }
};

TEST(RateSearch, FindsTheRateOfAnIdleDeviceQuickly) {
  for (const double rate : true_rates) {
    SimulatedDevice device{rate};
    EXPECT_NEAR(device.measured() / rate, 0.95, 0.05) << rate;
    EXPECT_LT(device.spent, 0.04) << rate;
  }
}

TEST(RateSearch, StopsAtOnceOnADeviceThatIsFarTooSlow) {
  SimulatedDevice device{1e5};
  EXPECT_NEAR(device.measured(), 1e5, 1e3);
  EXPECT_EQ(device.trials, 1);
}

TEST(RateSearch, MakesDoWithTheRoomThatThereIs) {
  EXPECT_EQ((SimulatedDevice{.rate = 1e12, .room_for_order = 0}.measured()), 0);
  EXPECT_GT((SimulatedDevice{.rate = 1e12, .room_for_order = 600}.measured()), 0.9e12);
}

// The first four were seen on a shared H100, and the rest are more of its time slices.
TEST(RateSearch, SeesThroughAnyRunOfWaits) {
  constexpr std::array waits{0.0, 0.17e-3, 0.3e-3, 2.3e-3, 4.6e-3, 9.2e-3};
  std::mt19937 random(1);
  for (const double rate : true_rates) {
    // The largest trial cannot show more than its work over the wait.
    const double visible = std::min(rate, 2 * std::pow(2048, 3) / waits.back());
    for (int round = 0; round < 500; ++round) {
      // A wait may pass at once, or last throughout.
      const std::size_t least = random() % waits.size();
      SimulatedDevice device{rate, [&] { return waits[std::max(least, random() % waits.size())]; }};
      const double measured = device.measured();
      ASSERT_LE(measured, rate);
      ASSERT_GT(measured, 0.4 * visible) << rate << ", round " << round;
      ASSERT_LT(device.spent, 0.15) << rate << ", round " << round;
    }
  }
}

}  // namespace
}  // namespace outboard::testing
