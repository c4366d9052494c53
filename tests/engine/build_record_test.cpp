#include "engine/build_record.hpp"

#include <list>

#include "engine/weigher.hpp"
#include "support/devices.hpp"
#include "support/machine.hpp"
#include "support/problem.hpp"

namespace outboard::testing {
namespace {

constexpr Function sgemm_function{Routine::gemm, Precision::s};
constexpr Function strsm_function{Routine::trsm, Precision::s};

class Builds : public OnMockMachine {
 protected:
  BuildRecord& next_process(const std::string& identity = "a card") {
    records_.emplace_back().open(identity, {.first_seconds = 2, .cached_seconds = 0.125});
    return records_.back();
  }

  const std::size_t row_ = sgemm_function.index();
  std::list<BuildRecord> records_;
};

TEST_F(Builds, CostOnceInAProcessAndLessInTheNext) {
  BuildRecord& first = next_process();
  EXPECT_EQ(first.seconds_before(row_), 2);
  first.note(row_, 9);
  EXPECT_EQ(first.seconds_before(row_), 0);
  EXPECT_EQ(first.seconds_before(strsm_function.index()), 2);
  EXPECT_EQ(next_process().seconds_before(row_), 0.125);
  EXPECT_EQ(next_process("another card").seconds_before(row_), 2);
}

TEST_F(Builds, StayDearIfTheDriverKeepsNoCache) {
  for (const double seconds : {5.0, 3.0, 4.0}) next_process().note(row_, seconds);
  EXPECT_EQ(next_process().seconds_before(row_), 3);
}

TEST_F(Builds, AreNotFreeForHavingOnceSharedAnothersKernels) {
  for (int process = 0; process < 2; ++process) next_process().note(row_, 0);
  EXPECT_EQ(next_process().seconds_before(row_), 0.125);
}

TEST_F(Builds, NeedNoWritableCache) {
  write("outboard", "a file, where a folder is wanted");
  BuildRecord& first = next_process();
  first.note(row_, 9);
  EXPECT_EQ(first.seconds_before(row_), 0);
  EXPECT_EQ(next_process().seconds_before(row_), 2);
}

// The device is absent, which shows only when it is started.
class OpenClBuilds : public Builds {
 protected:
  // Counting loads the drivers, which would otherwise keep the mock cache folder after it is gone.
  void SetUp() override {
    try {
      Plugin& plugin = load_plugin("opencl");
      forecast = plugin.forecast(settings.devices[0]);
      ASSERT_LT(plugin.count(), 100);
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
    Builds::SetUp();
  }

  const Settings settings{.devices = parse_devices("opencl:99")};
  DeviceForecast forecast;
};

TEST_F(OpenClBuilds, KeepACallOnTheHostThatRepaysTheStartOnlyOnceTheyAreCached) {
  const Library library;
  const Job job = job_of(with_shapes({}, Precision::s, {2000, 2000, 2000}), no_cap).value();
  const auto tries_to_start = [&] {
    Team team(settings.devices, settings, nullptr);
    Weigher weigher(team, nullptr, std::nullopt);
    const Decision on_host{.stays = Reason::host_faster, .weighed = Weighed{job, {}, 0}};
    for (int call = 0; call < 5; ++call)
      weigher.learn(library, on_host, {.host_seconds = forecast.builds.first_seconds});
    const auto same = [&](std::int64_t /*memory*/) { return job; };
    const Decision decision =
        weigher.decide(sgemm_function, same, library, {.members = team.everyone()});
    EXPECT_EQ(decision.stays.value_or(Reason::start_not_repaid), Reason::start_not_repaid);
    return team[0].status().unusable.has_value();
  };
  EXPECT_FALSE(tries_to_start());
  next_process(forecast.identity).note(row_, 9);
  EXPECT_TRUE(tries_to_start());
}

}  // namespace
}  // namespace outboard::testing
