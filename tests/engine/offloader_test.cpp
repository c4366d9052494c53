#include "engine/offloader.hpp"

#include <sys/mman.h>

#include <thread>

#include "engine/division.hpp"
#include "host/plain_kernels.hpp"
#include "support/devices.hpp"
#include "support/pin.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

class Offload : public OnEachDevice {
 protected:
  static Outcome run(Offloader& offloader, Problem& problem, double share = 0) {
    Outcome outcome = run_divided(problem.call(), offloader, {}, share);
    EXPECT_FALSE(outcome.setback) << outcome.message;
    EXPECT_GT(outcome.traffic.from_device, 0);
    EXPECT_TRUE(problem.solved()) << "with host share " << share;
    return outcome;
  }

  // On a copy of the operands in whatever pinned memory the device has.
  static Traffic run_pinned(Offloader& offloader, Problem& problem) {
    std::vector<std::byte>& storage = problem.storage();
    const auto pinned = offloader.exclusively([&](Device& device, auto&...) {
      return std::make_unique<PinnedMemory>(device, std::ssize(storage));
    });
    std::ranges::copy(storage, pinned->data());
    Call call = problem.call();
    for (Matrix* operand : {&call.a, &call.b, &call.c}) {
      if (!operand->empty()) operand->data = pinned->data() + (operand->data - storage.data());
    }
    const Outcome outcome = run_divided(call, offloader);
    std::copy_n(pinned->data(), storage.size(), storage.data());
    EXPECT_FALSE(outcome.setback) << outcome.message;
    EXPECT_GT(outcome.traffic.from_device, 0);
    EXPECT_TRUE(problem.solved());
    return outcome.traffic;
  }
};
INSTANTIATE_TEST_SUITE_P(Device, Offload, each_device(), device_name);

TEST_P(Offload, SolvesRandomProblemsUnderRandomCapsAndShares) {
  Random random(9);
  for (const std::int64_t cap : {std::int64_t{24 << 10}, std::int64_t{100 << 10}, no_cap}) {
    Offloader offloader(start(), static_cast<int>(between(random, 1, 6)), cap);
    const auto size = [&] { return between(random, 1, one_of(random, {8, 70, 70, 110})); };
    for (int round = 0; round < 6; ++round) {
      for (const Function function : blas_functions) {
        Problem problem(function, {size(), size(), size()}, random);
        run(offloader, problem, one_of(random, {0.0, 0.0, 0.1, 0.5, 0.99}));
        ASSERT_FALSE(HasFailure()) << "under a cap of " << cap;
      }
    }
    offloader.exclusively(
        [&](Device&, Queues&, Stager&, Workspace& workspace) { EXPECT_LE(workspace.size(), cap); });
  }
}

// Without a cap, tiles are 512 or more on a side. A slow device can afford only one long side.
TEST_P(Offload, SolvesProblemsThatSpanFullSizedTiles) {
  Random random(10);
  Offloader roomy(start(), 6, no_cap);
  Offloader capped(start(), 3, std::int64_t{slow() ? 2 : 48} << 20);
  for (const Function function : blas_functions) {
    for (Offloader* offloader : {&roomy, &capped}) {
      Call flags = random_flags(function, random);
      flags.alpha = flags.alpha == 0.0 ? 1 : flags.alpha;
      const std::int64_t large = slow() ? between(random, 520, 600) : between(random, 1100, 2200);
      const std::int64_t other = slow() ? between(random, 2, 9) : between(random, 600, 1200);
      const Sizes sizes =
          flags.side == Side::left ? Sizes{large, other, other} : Sizes{other, large, other};
      Problem problem(flags, function.precision, sizes, random);
      run(*offloader, problem);
    }
  }
}

TEST_P(Offload, SolvesVeryLongAndVeryDeepProducts) {
  Random random(11);
  Offloader offloader(start(), 4, no_cap);
  for (const Sizes sizes : {Sizes{300000, 2, 3}, Sizes{2, 300000, 3}, Sizes{3, 2, 300000}}) {
    Problem problem(Call{.beta = 0.5}, Precision::d, sizes, random);
    const Call& call = problem.call();
    const Outcome outcome = run(offloader, problem);
    EXPECT_EQ(outcome.traffic.to_device, call.a.bytes() + call.b.bytes() + call.c.bytes());
    EXPECT_EQ(outcome.traffic.from_device, call.c.bytes());
  }
}

TEST_P(Offload, FillsAnOutputWhosePagesDoNotExistYet) {
  Random random(24);
  Offloader offloader(start(), 6, no_cap);
  Problem problem(Call{}, Precision::d, {1300, 1100, 2}, random);
  run(offloader, problem);
  const HostMemory fresh(problem.call().c.bytes());
  Call call = problem.call();
  call.c.data = fresh.data();
  call.c.stride = call.c.rows;
  EXPECT_FALSE(run_divided(call, offloader).setback);
  for (std::int64_t column = 0; column < call.c.columns; ++column) {
    ASSERT_TRUE(std::equal(call.c.at(0, column), call.c.at(call.c.rows, column),
                           problem.call().c.at(0, column)));
  }
}

TEST_P(Offload, DoesNotStagePinnedOperands) {
  Random random(12);
  Offloader offloader(start(), 2, 200 << 10);
  for (const Function function : blas_functions) {
    Problem problem(function, {120, 90, 40}, random);
    const Traffic traffic = run_pinned(offloader, problem);
    // Only the diagonal tiles of a triangular output go through a slot.
    EXPECT_LE(traffic.staged, problem.call().part_of_c() == Part::all ? 0 : traffic.from_device);
  }
}

TEST_P(Offload, RemembersNeitherContentsNorPinningByAddress) {
  Random random(13);
  Offloader offloader(start(), 2, no_cap);
  Problem problem(Call{}, Precision::d, {64, 64, 64}, random);
  {
    const Pin pin(offloader, problem);
    EXPECT_EQ(run(offloader, problem).traffic.staged == 0, !opencl());
  }
  const Matrix& a = problem.call().a;
  std::fill_n(a.data, a.extent_bytes(), std::byte{0});
  const Traffic traffic = run_divided(problem.call(), offloader).traffic;
  EXPECT_EQ(traffic.staged, traffic.to_device + traffic.from_device);
  EXPECT_EQ(*reinterpret_cast<double*>(problem.call().c.at(63, 63)), 0);
}

TEST_P(Offload, ReachesElementsPastTwoToThe31) {
  constexpr std::int64_t stride = (std::int64_t{1} << 31) + 16;
  constexpr std::size_t bytes = 3 * stride * sizeof(float);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  const Matrix all{static_cast<std::byte*>(memory), 6, 3, stride, Precision::s};
  const auto at = [&](int row, int column) -> float& {
    return *reinterpret_cast<float*>(all.at(row, column));
  };
  for (int index = 0; index < 3; ++index) at(index, index) = static_cast<float>(index + 2);
  const Matrix diagonal = all.block({0, 3}, {0, 3});
  Offloader offloader(start(), 2, no_cap);
  EXPECT_FALSE(
      run_divided({.a = diagonal, .b = diagonal, .c = all.block({3, 6}, {0, 3})}, offloader)
          .setback);
  EXPECT_EQ(std::tuple(at(3, 0), at(4, 1), at(5, 2), at(3, 2)), std::tuple(4, 9, 16, 0));
  munmap(memory, bytes);
}

TEST_P(Offload, TakesCallsFromManyThreads) {
  Offloader offloader(start(), 3, 64 << 10);
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int seed = 0; seed < 6; ++seed) {
    threads.emplace_back([&, seed] {
      Random random(seed);
      for (const Function function : blas_functions) {
        Problem problem(function, {40, 50, 30}, random);
        run(offloader, problem, one_of(random, {0.0, 0.4}));
      }
    });
  }
}

TEST_P(Offload, PinsUnder256MiBWhateverTheThreadCount) {
  Offloader offloader(start(), 4096, no_cap);
  offloader.exclusively([](Device&, Queues&, Stager& stager, Workspace&) {
    EXPECT_LT(stager.pinned_bytes(), 256 << 20);
  });
}

TEST(SmallDevice, TilesToFitItsFreeMemoryAndGivesItBack) {
  Random random(14);
  Offloader offloader(start_device("emulated:memory=64K"), 2, no_cap);
  Problem problem(Call{.beta = 2}, Precision::d, {150, 150, 150}, random);
  EXPECT_FALSE(run_divided(problem.call(), offloader).setback);
  EXPECT_TRUE(problem.solved());
  offloader.exclusively(
      [](Device& device, auto&...) { EXPECT_EQ(device.free_memory(), 64 << 10); });
}

TEST(SmallDevice, LeavesACallThatCannotFitUntouched) {
  Random random(15);
  Offloader offloader(start_device("emulated:memory=40"), 2, no_cap);
  Problem problem(Call{.beta = 2}, Precision::d, {50, 50, 50}, random);
  const Outcome outcome = run_divided(problem.call(), offloader);
  EXPECT_EQ(outcome.setback, Reason::device_full);
  ASSERT_TRUE(outcome.untouched);
  compute_plainly(problem.call());
  EXPECT_TRUE(problem.solved());
}

}  // namespace
}  // namespace outboard::testing
