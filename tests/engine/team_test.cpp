// Several devices in one process.
#include "engine/team.hpp"

#include "engine/division.hpp"
#include "host/plain_kernels.hpp"
#include "support/devices.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

class Divided : public OnEachDevice {};
INSTANTIATE_TEST_SUITE_P(Device, Divided, each_device(), device_name);

TEST_P(Divided, SolvesRandomProblemsOnTwoDevicesAndTheHost) {
  Random random(31);
  Offloader roomy(start(), 2, no_cap);
  Offloader capped(start_device("emulated"), 2, 40 << 10);
  for (int round = 0; round < 4; ++round) {
    for (const Function function : blas_functions) {
      Problem problem(function, {between(random, 30, 70), between(random, 30, 70), 20}, random);
      const double share = one_of(random, {0.3, 0.5, 0.8});
      std::array portions{Portion{&roomy, share}, Portion{&capped, 1 - share}};
      ASSERT_FALSE(run_divided(problem.call(), portions, {}, one_of(random, {0.0, 0.3})).setback);
      ASSERT_TRUE(problem.solved());
      for (const Portion& portion : portions) EXPECT_GT(portion.outcome.traffic.from_device, 0);
    }
  }
}

TEST(DividedRecovery, TheHostFinishesTheBandOfADeviceThatFails) {
  Random random(32);
  Offloader sound(start_device("emulated"), 1, no_cap);
  for (const Function function : blas_functions) {
    Problem problem(function, {between(random, 6, 12), between(random, 6, 12), 5}, random);
    for (int operation = 1;; ++operation) {
      Offloader failing(start_device("emulated:fail_at=" + std::to_string(operation)), 1, no_cap);
      std::array portions{Portion{&sound, 0.4}, Portion{&failing, 0.6}};
      problem.reset();
      const Outcome outcome = run_divided(problem.call(), portions, {}, 0.3);
      ASSERT_TRUE(problem.solved()) << "after a fault at operation " << operation;
      ASSERT_FALSE(portions[0].outcome.setback);
      if (!outcome.setback) break;
    }
  }
}

TEST(Balance, DividesByRateAndCorrectsThatByTheTimesTaken) {
  Balance balance;
  const std::array alone{3.0, 1.0, HUGE_VAL, 50.0};
  EXPECT_EQ(balance.shares({}, alone), (std::vector{0.25, 0.75, 0.0, 0.0}));
  for (int round = 0; round < 2; ++round) balance.note({}, 1, 0.75, 2.25);
  EXPECT_EQ(balance.shares({}, alone), (std::vector{0.5, 0.5, 0.0, 0.0}));
  EXPECT_EQ(Balance().shares({}, std::array{2e-3, 1e-3}), (std::vector{0.0, 1.0}));
}

class Teams : public ::testing::Test {
 protected:
  Outcome multiply(Team& team) {
    Problem problem(Call{.beta = 2}, Precision::d, {100, 100, 100}, random_);
    Outcome outcome = team.run(problem.call(), *team.ready(Precision::d, false), {}, 0);
    if (outcome.untouched) compute_plainly(problem.call());
    EXPECT_TRUE(problem.solved());
    return outcome;
  }

  Random random_{33};
  Ledger ledger_;
};

TEST_F(Teams, GiveTheFasterDeviceMore) {
  Team team(parse_devices("emulated:gflops=0.002;emulated:gflops=0.006"), {}, &ledger_);
  for (int round = 0; round < 3; ++round) EXPECT_FALSE(multiply(team).setback);
  EXPECT_EQ(ledger_.devices[0].flops + ledger_.devices[1].flops, 3 * 2'000'000);
  EXPECT_EQ(ledger_.devices[0].calls, 3);
  EXPECT_GT(ledger_.devices[1].flops, ledger_.devices[0].flops);
}

TEST_F(Teams, GoOnWithoutADeviceThatFails) {
  Team team(parse_devices("emulated:fail_at=3;emulated"), {}, &ledger_);
  EXPECT_FALSE(multiply(team).setback);
  EXPECT_EQ(ledger_.devices[0].calls, 0);
  EXPECT_EQ(ledger_.devices[1].calls, 1);
  EXPECT_NE(ledger_.problem.get().find("operation 3"), std::string::npos);
  EXPECT_NE(team.ready(std::nullopt, true), nullptr);
}

TEST_F(Teams, AreAllLostToAChildOnceAnyHasStarted) {
  Team team(parse_devices("emulated;emulated"), {}, &ledger_);
  ASSERT_NE(team.ready(std::nullopt, true), nullptr);
  team.before_fork();
  team.after_fork(true);
  EXPECT_EQ(team.status(false).unusable, Reason::forked);
}

}  // namespace
}  // namespace outboard::testing
