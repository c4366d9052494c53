#include "engine/dispatcher.hpp"

#include <cfenv>
#include <thread>

#include "call/arguments.hpp"
#include "host/host_blas.hpp"
#include "host/plain_kernels.hpp"
#include "support/devices.hpp"
#include "support/problem.hpp"
#include "system/stopwatch.hpp"

namespace outboard::testing {
namespace {

using Seconds = std::chrono::duration<double>;

// A host whose dgemm takes 20 times as long as the emulated device's, on any machine.
template <typename... Addresses>
void slow_dgemm(Addresses... arguments) {
  const RawCall raw{{Routine::gemm, Precision::d}, cblas_column_major, {arguments...}};
  const double seconds = seconds_of(
      [&] { compute_plainly(decode(raw, Convention::fortran, IntegerWidth::narrow).value()); });
  std::this_thread::sleep_for(Seconds(19 * seconds));
}

Library slow_library() {
  using P = const void*;
  Library library;
  library.functions[Function{Routine::gemm, Precision::d}.index()] =
      reinterpret_cast<void*>(&slow_dgemm<P, P, P, P, P, P, P, P, P, P, P, P, P>);
  return library;
}

class Dispatch : public ::testing::Test {
 protected:
  void use(const std::string& device, Settings settings = {}) {
    settings.devices = parse_devices(device);
    dispatcher_.emplace(settings, &ledger_);
  }

  void multiply(std::int64_t order, const Library& library, std::uint64_t seed = 21,
                Seconds host_delay = {}) {
    Random random(seed);
    Problem problem(Call{.beta = 2}, Precision::d, {order, order, order}, random);
    run(problem.call(), library, host_delay);
    EXPECT_TRUE(problem.solved());
  }

  // Once the device has started, the host grows slower with each call, so that the device comes to
  // lead even where a busy machine has made it seem slow.
  void multiply_until_offloaded(std::int64_t calls, std::uint64_t seed = 21) {
    Seconds delay{};
    for (int call = 0; call < 50 && row().offloaded < calls; ++call) {
      multiply(130, slow_, seed, delay);
      if (!ledger_.device.empty()) delay += Seconds{0.1};
    }
  }

  void run(const Call& call, const Library& library, Seconds host_delay = {}) {
    dispatcher_->run({call.function(), {&call, 1}}, library, [&] {
      compute_on_host(library, call);
      std::this_thread::sleep_for(host_delay);
    });
  }

  const Ledger::Row& row() const {
    return ledger_.rows[Function{Routine::gemm, Precision::d}.index()];
  }
  std::int64_t kept(Reason reason) const {
    return row().kept_on_host[static_cast<std::size_t>(reason)];
  }

  const Library plain_{};
  const Library slow_ = slow_library();
  Ledger ledger_;
  std::optional<Dispatcher> dispatcher_;
};

TEST_F(Dispatch, StopsSendingLapackCallsThatTheDeviceGivesBack) {
  use("emulated:gflops=1000,link=100");
  constexpr std::int64_t order = 1000;
  std::vector<double> indefinite(order * order, -1);
  const Operand a{{reinterpret_cast<std::byte*>(indefinite.data()), order, order, order},
                  Part::lower};
  const LapackCall call{.function = {Routine::potrf, Precision::d}, .a = a, .factor = a};
  // The host claims a day, which any measurement of the device beats, until the device has had the
  // call. From then on it sees at once that the first pivot is negative.
  const auto factor = [&](Seconds claimed) {
    Dispatcher::Attempt attempt = dispatcher_->attempt(call, slow_);
    if (attempt.decision.stays) attempt.seconds_before_host -= claimed.count();
    dispatcher_->finish(attempt);
    return attempt.kept();
  };
  for (int round = 0; factor(std::chrono::days(1)) != Reason::nearly_singular; ++round) {
    ASSERT_LT(round, 10) << "the device never had the call";
  }
  for (int round = 0; round < 20; ++round) EXPECT_EQ(factor({}), Reason::host_faster);
  const auto& kept_on_host = ledger_.rows[call.function.index()].kept_on_host;
  EXPECT_EQ(kept_on_host[static_cast<std::size_t>(Reason::nearly_singular)], 1);
  EXPECT_GE(kept_on_host[static_cast<std::size_t>(Reason::host_faster)], 20);
}

TEST_F(Dispatch, NeverStartsTheDeviceForAProgramThatCannotRepayIt) {
  use("emulated:start=3600,gflops=1000");
  for (int call = 0; call < 3; ++call) multiply(130, plain_);
  multiply(100, plain_);
  EXPECT_EQ(kept(Reason::start_not_repaid) + kept(Reason::host_faster), 3);
  EXPECT_EQ(kept(Reason::too_small), 1);
  EXPECT_EQ(ledger_.device.get(), "");
}

TEST_F(Dispatch, StartsAFasterDeviceOnceTheCallsHaveRepaidIt) {
  use("emulated", {.host_share = 0});
  multiply_until_offloaded(3);
  EXPECT_GT(kept(Reason::start_not_repaid), 0);
  EXPECT_EQ(row().offloaded, 3);
}

TEST_F(Dispatch, DoesNotChooseASlowerDevice) {
  use("emulated:gflops=0.0001");
  for (int call = 0; call < 5; ++call) multiply(130, plain_);
  EXPECT_EQ(kept(Reason::host_faster), 5);
}

TEST_F(Dispatch, GivesEachReasonForKeepingAForcedCall) {
  use("emulated:fail_at=9", {.offload = Offload::always});
  multiply(1, plain_);
  EXPECT_EQ(row().offloaded, 1);
  std::array<double, 1> value{3};
  const Matrix same{reinterpret_cast<std::byte*>(value.data()), 1, 1, 1, Precision::d};
  run({.a = same.block({}, {}), .b = same.block({}, {}), .c = same.block({}, {})}, plain_);
  EXPECT_EQ(kept(Reason::empty), 1);
  run({.a = same, .b = same, .c = same}, plain_);
  EXPECT_EQ(kept(Reason::overlap), 1);
  multiply(1, plain_);
  multiply(1, plain_);
  EXPECT_EQ(kept(Reason::device_failed), 2);
  EXPECT_NE(ledger_.problem.get().find("operation 9"), std::string::npos);

  use("emulated", {.offload = Offload::always, .host_share = 1});
  multiply(1, plain_);
  EXPECT_EQ(kept(Reason::host_share), 1);
  use("emulated", {.offload = Offload::always, .max_memory = 16});
  multiply(4, plain_);
  EXPECT_EQ(kept(Reason::device_full), 1);
  use("cuda:999", {.offload = Offload::always});
  multiply(4, plain_);
  EXPECT_EQ(kept(Reason::no_device), 1);
  use("emulated", {.offload = Offload::never});
  multiply(4, plain_);
  EXPECT_EQ(kept(Reason::offload_off), 1);
}

TEST_F(Dispatch, FinishesEachProductOfABatchOnceWhereverTheDeviceFails) {
  const Function function{Routine::gemm_batch, Precision::d};
  const Ledger::Row& batches = ledger_.rows[function.index()];
  for (int operation = 1; batches.offloaded == 0; ++operation) {
    use("emulated:fail_at=" + std::to_string(operation), {.offload = Offload::always});
    Random random(24);
    Problem first(Call{.beta = 2}, Precision::d, {5, 6, 7}, random);
    Problem second(Call{.beta = 3}, Precision::d, {4, 3, 2}, random);
    const std::array calls{first.call(), second.call()};
    dispatcher_->run({function, calls}, plain_, [&] {
      for (const Call& call : calls) compute_plainly(call);
    });
    ASSERT_TRUE(first.solved());
    ASSERT_TRUE(second.solved());
  }
  EXPECT_GT(batches.kept_on_host[static_cast<std::size_t>(Reason::device_failed)], 8);
}

TEST_F(Dispatch, SurvivesAFaultWhileMeasuringTheDevice) {
  use("emulated:fail_at=4");
  for (int call = 0; call < 100 && kept(Reason::device_failed) == 0; ++call) multiply(130, slow_);
  EXPECT_EQ(kept(Reason::device_failed), 1);
  EXPECT_EQ(row().offloaded, 0);
}

TEST_F(Dispatch, DecidesForManyThreadsAtOnce) {
  use("emulated");
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int seed = 0; seed < 4; ++seed) {
      threads.emplace_back([&, seed] { multiply_until_offloaded(6, seed); });
    }
  }
  EXPECT_GE(row().offloaded, 6);
}

TEST_F(Dispatch, LeavesTheFloatingPointEnvironmentAlone) {
  use("emulated", {.offload = Offload::always});
  Random random(22);
  Problem problem(Call{}, Precision::d, {9, 9, 9}, random);
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  run(problem.call(), plain_);
  const int raised = std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(row().offloaded, 1);
  EXPECT_EQ(raised, 0);
  EXPECT_EQ(rounding, FE_UPWARD);
}

TEST_F(Dispatch, KeepsACallUnderDirectedRounding) {
  use("emulated");
  std::fesetround(FE_UPWARD);
  Random random(23);
  run(Problem(Call{}, Precision::d, {130, 130, 130}, random).call(), plain_);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(kept(Reason::rounding), 1);
}

}  // namespace
}  // namespace outboard::testing
