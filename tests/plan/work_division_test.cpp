#include "plan/work_division.hpp"

#include <gtest/gtest.h>

namespace outboard {
namespace {

constexpr std::nullopt_t automatic = std::nullopt;

Quotas of_two(std::optional<double> host, std::optional<double> first,
              std::optional<double> second) {
  return reconcile({host, {first, second}, true}, 0b11);
}

TEST(WorkDivision, TheOptionAloneLeavesTheChoiceToTheCostModel) {
  const Quotas quotas = reconcile({.host = 1}, 0b11);
  EXPECT_EQ(quotas.members, 0b11);
  EXPECT_EQ(quotas.host, 1);
  EXPECT_FALSE(quotas.overrides_cost);
}

TEST(WorkDivision, AShareOfZeroOnlyLeavesADeviceOut) {
  const Quotas quotas = of_two(automatic, 0, automatic);
  EXPECT_EQ(quotas.members, 0b10);
  EXPECT_EQ(quotas.host, automatic);
  EXPECT_FALSE(quotas.overrides_cost);
  EXPECT_TRUE(of_two(automatic, 0, 0).members.none());
  EXPECT_TRUE(of_two(0, 0, 0).members.none());
  EXPECT_TRUE(of_two(1, automatic, automatic).members.none());
}

TEST(WorkDivision, AutomaticDevicesTakeTheRestBeforeTheHost) {
  const Quotas of_devices = of_two(automatic, 0.25, automatic);
  EXPECT_EQ(of_devices.members, 0b11);
  EXPECT_EQ(of_devices.host, 0);
  EXPECT_DOUBLE_EQ(of_devices.fixed[0], 0.25);

  const Quotas of_host = of_two(automatic, 0.1, 0.3);
  EXPECT_DOUBLE_EQ(of_host.host.value_or(0), 0.6);
  EXPECT_DOUBLE_EQ(of_host.fixed[0], 0.25);
  EXPECT_DOUBLE_EQ(of_host.fixed[1], 0.75);
  EXPECT_TRUE(of_host.overrides_cost);
}

TEST(WorkDivision, SharesThatCannotAddUpToOneAreScaled) {
  EXPECT_DOUBLE_EQ(of_two(0.1, 0.1, 0.2).host.value_or(0), 0.25);
  const Quotas too_much = of_two(1, 1, automatic);
  EXPECT_EQ(too_much.members, 0b01);
  EXPECT_DOUBLE_EQ(too_much.host.value_or(0), 0.5);
}

TEST(WorkDivision, TheShareOfADeviceThatIsNotAvailableCountsForNothing) {
  const Quotas quotas = reconcile({automatic, {1.0, automatic}, true}, 0b10);
  EXPECT_EQ(quotas.members, 0b10);
  EXPECT_FALSE(quotas.overrides_cost);
}

}  // namespace
}  // namespace outboard
