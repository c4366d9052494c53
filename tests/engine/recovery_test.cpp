// A fault at each device operation in turn.
#include "engine/division.hpp"
#include "host/plain_kernels.hpp"
#include "support/devices.hpp"
#include "support/pin.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

struct Trial {
  std::int64_t cap = no_cap;
  double share = 0;
  bool pinned = false;
};

Outcome run_with_fault(Problem& problem, const Trial& trial, int operation) {
  Offloader offloader(start_device("emulated:fail_at=" + std::to_string(operation)), 1, trial.cap);
  std::optional<Pin> pin;
  if (trial.pinned) pin.emplace(offloader, problem);
  problem.reset();
  Outcome outcome = run_divided(problem.call(), offloader, {}, trial.share);
  if (outcome.untouched) compute_plainly(problem.call());
  return outcome;
}

// Returns how many faults struck after part of the output had been delivered.
int fail_everywhere(Problem& problem, const Trial& trial) {
  int midway = 0;
  for (int operation = 1;; ++operation) {
    const Outcome outcome = run_with_fault(problem, trial, operation);
    EXPECT_TRUE(problem.solved()) << "after a fault at operation " << operation;
    if (!outcome.setback || ::testing::Test::HasFailure()) return midway;
    EXPECT_EQ(outcome.setback, Reason::device_failed);
    EXPECT_NE(outcome.message.find("fail_at"), std::string::npos) << outcome.message;
    midway += outcome.traffic.from_device > 0 ? 1 : 0;
  }
}

std::int64_t two_thirds_of(const Call& call) {
  return (call.a.bytes() / 2 + call.b.bytes() + call.c.bytes() / 2) * 2 / 3;
}

TEST(Recovery, NeverAppliesBetaTwice) {
  Random random(16);
  for (const Routine routine : {Routine::gemm, Routine::symm, Routine::hemm, Routine::syrk,
                                Routine::herk, Routine::syr2k, Routine::her2k}) {
    Call flags = random_flags({routine, Precision::z}, random);
    flags.alpha = 1;
    flags.beta = 3;
    Problem problem(flags, Precision::z, {5, 5, 3}, random);
    const Trial trial{two_thirds_of(problem.call()), routine == Routine::syrk ? 0.2 : 0};
    EXPECT_GT(fail_everywhere(problem, trial), 0);
  }
}

TEST(Recovery, KeepsADeviceWhoseRoutineFoundNoMemory) {
  Random random(15);
  Problem problem(Call{.beta = 3}, Precision::z, {5, 5, 3}, random);
  int midway = 0;
  for (int routine = 1;; ++routine) {
    Offloader offloader(start_device("emulated:starve_at=" + std::to_string(routine)), 1,
                        two_thirds_of(problem.call()));
    problem.reset();
    const Outcome outcome = run_divided(problem.call(), offloader);
    if (outcome.untouched) compute_plainly(problem.call());
    ASSERT_TRUE(problem.solved()) << "at routine " << routine;
    if (!outcome.setback) break;
    EXPECT_EQ(outcome.setback, Reason::device_full);
    midway += outcome.untouched ? 0 : 1;
    problem.reset();
    EXPECT_FALSE(run_divided(problem.call(), offloader).setback);
    ASSERT_TRUE(problem.solved());
  }
  EXPECT_GT(midway, 0);
}

TEST(Recovery, FinishesInPlaceRoutinesInEveryDirection) {
  Random random(17);
  for (const Routine routine : {Routine::trmm, Routine::trsm}) {
    for (const Side side : {Side::left, Side::right}) {
      for (const Part uplo : {Part::lower, Part::upper}) {
        const Call flags{.routine = routine,
                         .side = side,
                         .uplo = uplo,
                         .transpose_a = one_of(random, {Transpose::none, Transpose::plain}),
                         .alpha = 2};
        Problem tiled(flags, Precision::z, {5, 5, 0}, random);
        EXPECT_GT(fail_everywhere(tiled, {two_thirds_of(tiled.call())}), 0);
        // One tile that comes back in several strips.
        Problem striped(flags, Precision::z,
                        side == Side::left ? Sizes{9, 4000, 0} : Sizes{4000, 9, 0}, random);
        EXPECT_GT(fail_everywhere(striped, {}), 0);
      }
    }
  }
}

TEST(Recovery, FinishesAroundTheHostsShare) {
  Random random(18);
  for (int round = 0; round < 2; ++round) {
    for (const Function function : blas_functions) {
      Problem problem(function, {between(random, 4, 20), between(random, 4, 20), 6}, random);
      fail_everywhere(problem, {.share = 0.4});
    }
  }
}

TEST(Recovery, RecomputesPinnedOutputThatWasNotAnInput) {
  Random random(19);
  Problem problem(Call{}, Precision::z, {5, 5, 3}, random);
  EXPECT_GT(fail_everywhere(problem, {.cap = two_thirds_of(problem.call()), .pinned = true}), 0);
}

TEST(RecoveryDeathTest, StopsWhenPinnedInputWasHalfOverwritten) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Random random(20);
  Problem problem(Call{.beta = 1}, Precision::d, {8, 8, 8}, random);
  // One allocation, three uploads and one product come before the download.
  EXPECT_EQ(run_with_fault(problem, {.pinned = true}, 5).setback, Reason::device_failed);
  EXPECT_TRUE(problem.solved());
  EXPECT_DEATH(run_with_fault(problem, {.pinned = true}, 6), "dgemm.*The input is gone");
}

}  // namespace
}  // namespace outboard::testing
