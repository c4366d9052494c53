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

}  // namespace
}  // namespace outboard::testing
