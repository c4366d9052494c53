#include "report/savings.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace outboard::testing {
namespace {

// The calls are said to have taken days, beside which the test's own time is nothing.
TEST(Savings, CallersSideBySideShareTheirSavingAndStillTakeTurnsOnTheDevice) {
  Savings savings;
  savings.count(4e5, 3);
  Savings inner;
  std::thread([&] { inner.count(4e5, 5); }).join();
  savings.add(inner);
  const Savings::Projection times = savings.project();
  EXPECT_EQ(times.calls, 2);
  EXPECT_EQ(times.on_host, 8e5);
  EXPECT_NEAR(times.saved, 4e5, 1e3);
  EXPECT_EQ(times.estimated, 8);
}

TEST(Savings, CallersInOneLedgerSeeEachOther) {
  Savings savings;
  savings.count(4e5, 0);
  std::thread([&] { savings.count(4e5, 0); }).join();
  EXPECT_NEAR(savings.project().saved, 4e5, 1e3);
}

TEST(Savings, ACallerThatWaitsForAnotherSharesNothingWithIt) {
  Savings savings;
  const auto call = [&] {
    savings.count(seconds_of([] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }) / 2,
                  0);
  };
  call();
  std::thread(call).join();
  call();
  const Savings::Projection times = savings.project();
  EXPECT_EQ(times.calls, 3);
  EXPECT_DOUBLE_EQ(times.saved, times.on_host);
}

}  // namespace
}  // namespace outboard::testing
