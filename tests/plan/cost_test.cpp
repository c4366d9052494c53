#include "plan/cost.hpp"

#include <climits>

#include "plan/experience.hpp"
#include "plan/lapack_cost.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

constexpr double host_flops = 500e9;
const DeviceRates fast_card{.start_seconds = 0.6,
                            .latency_seconds = 60e-6,
                            .upload = 40e9,
                            .download = 40e9,
                            .flops = {{50e12, 50e12, 50e12, 50e12}}};

Estimate estimate_of(Sizes sizes, const DeviceRates& device = fast_card) {
  return estimate(dgemm_job(sizes), host_flops, device);
}

TEST(Cost, PrefersTheDeviceOnlyWhereArithmeticOutweighsTheLink) {
  const auto device_wins = [](const Estimate& times) { return times.device < times.host; };
  EXPECT_TRUE(device_wins(estimate_of({4096, 4096, 4096})));
  EXPECT_TRUE(device_wins(estimate_of({200000, 512, 512})));
  EXPECT_FALSE(device_wins(estimate_of({128, 128, 128})));
  EXPECT_FALSE(device_wins(estimate_of({20000, 20000, 4})));
  EXPECT_FALSE(device_wins(estimate_of({20000, 1, 20000})));
  DeviceRates weak = fast_card;
  weak.flops[Precision::d] = 300e9;
  EXPECT_FALSE(device_wins(estimate_of({8192, 8192, 8192}, weak)));
}

TEST(Cost, SharesWithTheHostOnlyWhenItsCoresAreFreeAndUseful) {
  EXPECT_EQ(best_host_share(estimate_of({8192, 8192, 8192})), 0);
  EXPECT_EQ(best_host_share(estimate_of({200000, 512, 512})), 0);
  DeviceRates equal = fast_card;
  equal.flops[Precision::d] = host_flops;
  EXPECT_NEAR(best_host_share(estimate_of({8192, 8192, 8192}, equal)), 0.5, 0.01);
}

TEST(Cost, StartsTheDeviceForOneLargeCallOrManySmallerOnes) {
  EXPECT_TRUE(repays_start(1.9, 0, 0.6));
  EXPECT_FALSE(repays_start(0.2, 0.4, 0.6));
  EXPECT_TRUE(repays_start(0.2, 1.0, 0.6));
}

LapackCall square_call(Routine routine, std::int64_t order) {
  static std::byte somewhere;
  const Operand a{{&somewhere, order, order, order}};
  LapackCall call{.function = {routine, Precision::d}, .a = a};
  (call.method() == Method::lu || call.method() == Method::cholesky ? call.factor : call.left) = a;
  return call;
}

bool lapack_pays(const LapackCall& call, const DeviceRates& device = fast_card) {
  const Estimate times = estimate(job_of(call, INT64_MAX).value(), host_flops, device);
  return times.device < times.host;
}

TEST(LapackCost, PrefersAFastDeviceForLargeProblemsOnly) {
  DeviceRates weak = fast_card;
  weak.flops[Precision::d] = 30e9;
  for (const Routine routine : {Routine::getrf, Routine::potrf, Routine::geqrf, Routine::syevd,
                                Routine::gesdd, Routine::geev}) {
    EXPECT_TRUE(lapack_pays(square_call(routine, 4000))) << row_of(routine).name;
    EXPECT_FALSE(lapack_pays(square_call(routine, 4000), weak)) << row_of(routine).name;
    EXPECT_FALSE(lapack_pays(square_call(routine, 130))) << row_of(routine).name;
  }
}

TEST(LapackCost, RefusesOperandsThatDoNotFit) {
  EXPECT_TRUE(job_of(square_call(Routine::getrf, 1000), 8'000'000));
  EXPECT_FALSE(job_of(square_call(Routine::getrf, 1000), 7'999'999));
}

TEST(LapackCost, CountsTheCopiesThatNumPyIsSpared) {
  LapackCall call = square_call(Routine::getrf, 8000);
  const Job plain = job_of(call, INT64_MAX).value();
  call.spares_copies = true;
  const Job copying = job_of(call, INT64_MAX).value();
  EXPECT_GT(estimate(copying, host_flops, fast_card).host,
            estimate(plain, host_flops, fast_card).host + 0.1);
  EXPECT_NE(copying.kind(), plain.kind());
}

TEST(Experience, LeavesADeviceThatProvesSlowAndRetriesItRarely) {
  const Job call = dgemm_job({1000, 1000, 1000});
  const Estimate model{.host = 1, .device = 0.5};
  Experience experience;
  int on_device = 0;
  for (int round = 0; round < 1000; ++round) {
    if (experience.choose_device(call, model)) {
      ++on_device;
      experience.note_device(call, model, 2);
    } else {
      experience.note_host(call, 1);
    }
  }
  EXPECT_GT(on_device, 5);
  EXPECT_LT(on_device, 20);
  EXPECT_TRUE(experience.choose_device(dgemm_job({4000, 4000, 4000}), model));
}

TEST(Experience, ForgivesTheFirstCallOfAKind) {
  const Job call = dgemm_job({1000, 1000, 1000});
  const Estimate model{.host = 1, .device = 0.1};
  Experience experience;
  experience.note_device(call, model, 30);
  EXPECT_TRUE(experience.choose_device(call, model));
}

TEST(Experience, TurnsToTheDeviceWhenTheHostProvesSlow) {
  const Job call = dgemm_job({1000, 1000, 1000});
  const Estimate model{.host = 1, .device = 2};
  Experience experience;
  for (int round = 0; round < 3; ++round) {
    EXPECT_FALSE(experience.choose_device(call, model));
    experience.note_host(call, 10);
  }
  EXPECT_TRUE(experience.choose_device(call, model));
}

TEST(Experience, DoesNotLeaveTheHostForOneSlowCall) {
  const Job call = dgemm_job({1000, 1000, 1000});
  const Estimate model{.host = 1, .device = 2};
  Experience experience;
  for (const double seconds : {10, 1, 10, 1, 1}) {
    experience.note_host(call, seconds);
    EXPECT_FALSE(experience.choose_device(call, model));
  }
}

TEST(Experience, NeverStartsADeviceThatModelAndMeasurementBothReject) {
  const Job call = dgemm_job({1000, 1000, 1000});
  Experience experience;
  for (int round = 0; round < 1000; ++round) {
    ASSERT_FALSE(experience.choose_device(call, {.host = 1, .device = 1.2}, false));
    ASSERT_FALSE(experience.choose_device(call, {.host = 1, .device = 2}));
    experience.note_host(call, 1);
  }
}

TEST(Experience, SoonFindsThatTheModelHasTheWrongSideWinning) {
  const Job call = dgemm_job({1000, 1000, 1000});
  for (const bool device_wins : {true, false}) {
    const Estimate model{.host = device_wins ? 1 : 1.7, .device = device_wins ? 1.7 : 1};
    Experience experience;
    int on_winner = 0;
    for (int round = 0; round < 100; ++round) {
      const bool device = experience.choose_device(call, model);
      on_winner += device == device_wins ? 1 : 0;
      const double seconds = device == device_wins ? 0.7 : 1;
      device ? experience.note_device(call, model, seconds) : experience.note_host(call, seconds);
    }
    EXPECT_GT(on_winner, 85);
  }
}

// The winner's first calls are disturbed, and so is each that follows one on the other side.
TEST(Experience, FindsTheWinnerOfBriefCallsThoughItIsSlowToWake) {
  const Job call = dgemm_job({256, 256, 256});
  for (const bool device_wins : {true, false}) {
    const Estimate model{.host = device_wins ? 3e-4 : 1e-4, .device = 1.2e-4};
    Experience experience;
    int on_winner = 0;
    bool awake = false;
    for (int round = 0; round < 100; ++round) {
      const bool device = experience.choose_device(call, model);
      const bool winner = device == device_wins;
      on_winner += winner ? 1 : 0;
      const double seconds = !winner ? 4e-4 : (awake && on_winner > 3 ? 1.2e-4 : 2e-3);
      awake = winner;
      device ? experience.note_device(call, model, seconds) : experience.note_host(call, seconds);
    }
    EXPECT_GT(on_winner, 75) << device_wins;
  }
}

// The times are a trsm's of order 128, on 16 cores and an H100.
int host_calls_in_a_thousand(int stalled_calls) {
  const Job call = dgemm_job({128, 128, 128});
  const Estimate model{.host = 9e-6, .device = 51e-6};
  Experience experience;
  int on_host = 0;
  for (int round = 0; round < 1000; ++round) {
    if (experience.choose_device(call, model)) {
      experience.note_device(call, model, 120e-6);
    } else {
      experience.note_host(call, on_host++ < stalled_calls ? 4e-3 : 21e-6);
    }
  }
  return on_host;
}

TEST(Experience, ReturnsToAHostWhoseFirstCallsStalled) {
  EXPECT_GT(host_calls_in_a_thousand(6), 300);
  EXPECT_LT(host_calls_in_a_thousand(INT_MAX), 10);
}

TEST(Experience, ComesToBelieveAHostThatAlwaysLooksStalled) {
  const Job call = dgemm_job({512, 512, 512});
  const Estimate model{.host = 3e-4, .device = 5e-4};
  Experience experience;
  double on_device = 0;
  double on_host = 0;
  while (on_device < 30) {
    if (experience.choose_device(call, model)) {
      experience.note_device(call, model, 1e-3);
      on_device += 1e-3;
    } else {
      experience.note_host(call, 8e-3);
      on_host += 8e-3;
    }
  }
  EXPECT_LT(on_host, 0.03 * on_device);
}

TEST(Experience, RebalancesASharedCallAndStopsSharingIfThatDoesNotPay) {
  const Job call = dgemm_job({1000, 1000, 1000});
  const Estimate model{.host = 1, .device = 1, .idle_fraction = 1};
  Experience experience;
  EXPECT_EQ(experience.choose_share(call, model), 0.5);
  experience.note_device(call, model, 0.5, 0.5, 0.75);
  EXPECT_DOUBLE_EQ(experience.choose_share(call, model), 0.4);
  for (int round = 0; round < 2; ++round) experience.note_device(call, model, 1.1, 0.4, 1.1);
  EXPECT_EQ(experience.choose_share(call, model), 0);
}

TEST(Experience, SharesWithADeviceNoFasterThanTheHostButNotWithOneFarSlower) {
  const Job job = dgemm_job({8192, 8192, 8192});
  const auto model_at = [&](double flops) {
    DeviceRates device = fast_card;
    device.flops[Precision::d] = flops;
    return estimate(job, host_flops, device);
  };
  Experience experience;
  const Estimate level = model_at(0.95 * host_flops);
  EXPECT_NEAR(experience.seconds_if_sharing_pays(job, level).value_or(0) / level.host, 0.52, 0.01);
  EXPECT_FALSE(experience.seconds_if_sharing_pays(job, model_at(0.4 * host_flops)));

  // The two turn out to get in each other's way.
  for (int call = 0; call < 2; ++call) {
    experience.note_device(job, level, level.host, 0.5, level.host);
  }
  for (int call = 0; call < 8; ++call) {
    EXPECT_EQ(experience.choose_share(job, level), 0);
    experience.note_host(job, level.host);
  }
  EXPECT_GT(experience.choose_share(job, level), 0);
}

TEST(Experience, AsksOnlyForTrialsThatAreCheapBesideTheCall) {
  Experience experience;
  EXPECT_EQ(experience.useful_trial(dgemm_job({200, 200, 200})), 0);
  const Job large = dgemm_job({8192, 8192, 8192});
  EXPECT_EQ(experience.useful_trial(large), 128);
  experience.note_host_rate(Precision::d, 2.0 * 128 * 128 * 128, 1e-4);
  EXPECT_EQ(experience.useful_trial(large), 256);
  experience.note_host_rate(Precision::d, 2e9, 0.01);
  EXPECT_EQ(experience.useful_trial(large), 0);
  EXPECT_DOUBLE_EQ(experience.host_flops(Precision::d), 200e9);
}

}  // namespace
}  // namespace outboard::testing
