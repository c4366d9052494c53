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
  // What the trial of this number waits for, in seconds.
  std::function<double(int)> wait = [](int) { return 0; };
  std::int64_t room_for_order = 1 << 20;
  int trials = 0;
  double spent = 0;

  double measured() {
    return search_rate([&](std::int64_t order) -> TimedProduct {
      if (order > room_for_order) return {};
      const double flops = 2 * std::pow(order, 3);
      const double seconds = 2e-5 + flops / rate + wait(trials++);
      spent += seconds;
      return {flops, seconds};
    });
  }
};

TEST(RateSearch, FindsTheRateOfAnIdleDeviceQuickly) {
  for (const double rate : true_rates) {
    SimulatedDevice device{rate};
    EXPECT_NEAR(device.measured() / rate, 0.95, 0.05) << rate;
    EXPECT_LT(device.spent, 0.03) << rate;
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

// A spell may be one trial, begin or end at any of them, or last throughout.
TEST(RateSearch, SeesThroughASpellOfWaiting) {
  for (const double rate : true_rates) {
    for (const double wait : {0.5e-3, 3e-3, 8e-3}) {
      for (int first = 0; first < 6; ++first) {
        for (const int length : {1, 2, 3, 100}) {
          SimulatedDevice device{
              rate, [=](int trial) { return trial >= first && trial < first + length ? wait : 0; }};
          // The largest trial cannot show more than its work over the wait.
          const double visible = std::min(rate, 2 * std::pow(2048, 3) / wait);
          EXPECT_GT(device.measured(), visible / 4) << rate << ' ' << wait << ' ' << first;
          EXPECT_LT(device.spent, 0.2) << rate << ' ' << wait << ' ' << first;
        }
      }
    }
  }
}

TEST(RateSearch, IsSeldomMisledByWaitsAtRandom) {
  std::mt19937 random(1);
  const auto time_slices = [&](int) {
    return random() % 2 == 0 ? 0 : 3e-3 * double(1 + random() % 3);
  };
  for (const double rate : true_rates) {
    int misled = 0;
    for (int round = 0; round < 200; ++round) {
      const double measured = SimulatedDevice{rate, time_slices}.measured();
      EXPECT_LE(measured, rate);
      misled += measured < std::min(rate, 2e12) / 4 ? 1 : 0;
    }
    EXPECT_LE(misled, 2) << rate;
  }
}

}  // namespace
}  // namespace outboard::testing
