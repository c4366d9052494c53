#include "plan/lapack_cost.hpp"

#include <gtest/gtest.h>

namespace outboard::testing {
namespace {

const DeviceRates fast_card{.latency_seconds = 60e-6,
                            .upload = 40e9,
                            .download = 40e9,
                            .flops = {{50e12, 50e12, 50e12, 50e12}}};

LapackCall square_call(Routine routine, std::int64_t order) {
  static std::byte somewhere;
  const Operand a{{&somewhere, order, order, order}};
  LapackCall call{.function = {routine, Precision::d}, .a = a};
  (call.method() == Method::lu || call.method() == Method::cholesky ? call.factor : call.left) = a;
  return call;
}

bool device_wins(const LapackCall& call, const DeviceRates& device = fast_card) {
  const Estimate times = estimate(demand_of(call, INT64_MAX).value(), Precision::d, 500e9, device);
  return times.device < times.host;
}

TEST(LapackCost, PrefersAFastDeviceForLargeProblemsOnly) {
  DeviceRates weak = fast_card;
  weak.flops[Precision::d] = 30e9;
  for (const Routine routine : {Routine::getrf, Routine::potrf, Routine::geqrf, Routine::syevd,
                                Routine::gesdd, Routine::geev}) {
    EXPECT_TRUE(device_wins(square_call(routine, 4000))) << row_of(routine).name;
    EXPECT_FALSE(device_wins(square_call(routine, 4000), weak)) << row_of(routine).name;
    EXPECT_FALSE(device_wins(square_call(routine, 130))) << row_of(routine).name;
  }
}

TEST(LapackCost, RefusesOperandsThatDoNotFit) {
  EXPECT_TRUE(demand_of(square_call(Routine::getrf, 1000), 8'000'000));
  EXPECT_FALSE(demand_of(square_call(Routine::getrf, 1000), 7'999'999));
}

TEST(LapackCost, CountsTheCopiesThatNumPyIsSpared) {
  LapackCall call = square_call(Routine::getrf, 8000);
  EXPECT_EQ(job_of(call).copy_seconds, 0);
  call.spares_copies = true;
  EXPECT_GT(job_of(call).copy_seconds, 0.1);
}

}  // namespace
}  // namespace outboard::testing
