// The choice of side in loops of brief calls, on a host whose threads hold up the device.
#include <random>

#include "plan/experience.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

constexpr double spin_spell = 0.13;

struct LoopedCall {
  Estimate model;
  double host;
  double device;
  double delay = 3.25e-3;  // of a call that is held up
};

// The times are those of dgemm at orders 1024 and 512, on 16 cores and an H100.
constexpr LoopedCall clear_win{{.host = 2.2e-3, .device = 0.9e-3}, 2.3e-3, 0.75e-3};
constexpr LoopedCall narrow_win{{.host = 0.3e-3, .device = 0.25e-3}, 0.7e-3, 0.34e-3};

struct SpinningLoop {
  std::vector<LoopedCall> calls;
  double held_up = 1;           // the part of the device's calls, while the threads spin
  bool keeps_spinning = false;  // because of calls that Outboard does not see
  double spinning = spin_spell;
  Experience experience{};
  std::mt19937 random{1};

  double call(std::size_t index) {
    const LoopedCall& each = calls[index];
    const Job job = dgemm_job({std::int64_t{16} << index, 1000, 1000});
    if (!experience.choose_device(job, each.model)) {
      experience.note_host(job, each.host);
      spinning = spin_spell;
      return each.host;
    }
    const bool late =
        (keeps_spinning || spinning > 0) && std::bernoulli_distribution(held_up)(random);
    const double seconds = each.device + (late ? each.delay : 0);
    experience.note_device(job, each.model, seconds);
    spinning -= seconds;
    return seconds;
  }

  // Runs for this long, and gives that over the time of the same calls on the host.
  double over_host(double seconds) {
    double taken = 0;
    double on_host = 0;
    while (taken < seconds) {
      for (std::size_t index = 0; index < calls.size(); ++index) {
        taken += call(index);
        on_host += calls[index].host;
      }
    }
    return taken / on_host;
  }
};

TEST(Spinning, TheDeviceIsTriedForLongerThanItLasts) {
  for (const LoopedCall& call : {clear_win, narrow_win}) {
    SpinningLoop loop{{call}};
    const double best = call.device / call.host;
    loop.over_host(2.5);
    EXPECT_LT(loop.over_host(20), 1.03 * best);
    // Another kind of call has used the host.
    loop.spinning = spin_spell;
    EXPECT_LT(loop.over_host(2), 1.2 * best);
  }
}

TEST(Spinning, AllKindsOfCallInALoopAreTriedTogether) {
  SpinningLoop loop{{clear_win, narrow_win, clear_win, narrow_win}};
  loop.over_host(4);
  EXPECT_LT(loop.over_host(20), 0.4);
}

TEST(Spinning, LittleIsLostOnADeviceThatStaysSlow) {
  for (const double delay : {1.7e-3, 4e-3, 30e-3}) {
    SpinningLoop loop{.calls = {clear_win}, .keeps_spinning = true};
    loop.calls[0].delay = delay;
    EXPECT_LT(loop.over_host(2), 1.2) << delay;
    EXPECT_LT(loop.over_host(30), 1.05) << delay;
  }
}

TEST(Spinning, ADeviceThatIsHeldUpInSomeCallsIsJudgedByTheirSum) {
  SpinningLoop losing{.calls = {narrow_win}, .held_up = 0.3, .keeps_spinning = true};
  losing.over_host(2);
  EXPECT_LT(losing.over_host(30), 1.05);
  SpinningLoop winning{.calls = {clear_win}, .held_up = 0.1, .keeps_spinning = true};
  EXPECT_LT(winning.over_host(10), 0.5);
}

TEST(Spinning, OneInterruptedCallDoesNotCostTheDeviceItsPlace) {
  SpinningLoop loop{.calls = {clear_win}, .held_up = 0};
  loop.over_host(0.02);
  loop.calls[0].device = 5;
  loop.call(0);
  loop.calls[0] = clear_win;
  EXPECT_LT(loop.over_host(1), 0.35);
}

TEST(Spinning, OneSlowCallOnTheHostDoesNotEndItsTrials) {
  SpinningLoop loop{{{clear_win.model, 2.3e-3, 2.76e-3, 0}}};
  loop.over_host(3);
  loop.calls[0].host += 4e-3;
  loop.over_host(0.01);
  loop.calls[0].host -= 4e-3;
  EXPECT_LT(loop.over_host(30), 1.05);
}

TEST(Spinning, AHostThatWasOnlyBusyGetsItsCallsBack) {
  for (const double idle : {0.3e-3, 0.55e-3}) {
    SpinningLoop loop{{{{.host = idle, .device = 0.8e-3}, 2e-3, 0.8e-3}}};
    loop.over_host(2);
    EXPECT_LT(loop.over_host(2), 0.6) << idle;
    loop.calls[0].host = idle;
    loop.over_host(10);
    EXPECT_LT(loop.over_host(10), 1.05) << idle;
  }
}

// As when the device is full, and the host finishes each call.
TEST(Spinning, ATrialEndsThoughNoneOfItsCallsIsTimed) {
  SpinningLoop loop{.calls = {clear_win}, .keeps_spinning = true};
  const Job job = dgemm_job({16, 1000, 1000});
  int in_a_row = 0;  // an ordinary trial has four
  for (int call = 0; call < 1000 && in_a_row < 5; ++call)
    in_a_row = loop.call(0) == clear_win.host ? 0 : in_a_row + 1;
  ASSERT_EQ(in_a_row, 5);
  int attempts = 0;
  for (int call = 0; call < 1000; ++call)
    attempts += loop.experience.choose_device(job, clear_win.model) ? 1 : 0;
  EXPECT_LT(attempts, 100);
}

}  // namespace
}  // namespace outboard::testing
