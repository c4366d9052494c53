#include "plan/what_if.hpp"

#include "plan/lapack_cost.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

Profile some_profile() {
  return {.device = "card",
          .rates = {.start_seconds = 1,
                    .latency_seconds = 1e-4,
                    .upload = 20e9,
                    .download = 20e9,
                    .flops = {{1e13, 1e13, 1e13, 1e13}}},
          .solver = {.start_seconds = 0.5, .first_use_seconds = 0.25},
          .timings = {{{Routine::gemm, Precision::d}, 1000, 0.01},
                      {{Routine::gemm, Precision::d}, 8000, 0.125},
                      {{Routine::getrf, Precision::d}, 1000, 0.0625}}};
}

Job cube_job(std::int64_t order) {
  return dgemm_job({order, order, order});
}

TEST(WhatIf, FollowsTheNearestTiming) {
  EXPECT_DOUBLE_EQ(device_seconds(some_profile(), cube_job(1000)), 0.01);
  EXPECT_DOUBLE_EQ(device_seconds(some_profile(), cube_job(8000)), 0.125);
  EXPECT_NEAR(device_seconds(some_profile(), cube_job(16000)), 1, 0.1);
}

TEST(WhatIf, PaysEachStartOnceAndOnlyWhenItIsRepaid) {
  WhatIf what_if(some_profile());
  EXPECT_FALSE(what_if.seconds_offloaded(cube_job(8000), 0.1));
  EXPECT_FALSE(what_if.seconds_offloaded(cube_job(8000), 0.875));
  EXPECT_DOUBLE_EQ(what_if.seconds_offloaded(cube_job(8000), 0.875).value(), 1.125);
  EXPECT_DOUBLE_EQ(what_if.seconds_offloaded(cube_job(8000), 0.875).value(), 0.125);
  std::vector<double> memory(1000 * 3002);
  const Job lu =
      job_of(square_call(Routine::getrf, 1000, reinterpret_cast<std::byte*>(memory.data())),
             INT64_MAX)
          .value();
  EXPECT_DOUBLE_EQ(what_if.seconds_offloaded(lu, 2).value(), 0.8125);
  EXPECT_DOUBLE_EQ(what_if.seconds_offloaded(lu, 2).value(), 0.0625);
}

}  // namespace
}  // namespace outboard::testing
