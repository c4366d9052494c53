#include "engine/rate_cache.hpp"

#include "support/machine.hpp"

namespace outboard::testing {
namespace {

constexpr std::time_t noon = 1'800'000'000;
constexpr std::time_t minute = 60;
constexpr DeviceRates modest_card{2, 0.5, 100, 100, {{50, 50, 50, 50}}};

class RateCache : public OnMockMachine {
 protected:
  static void remember(Precision precision, double flops, double link, std::time_t when) {
    DeviceRates rates{2, 100 / link, link, link};
    rates.flops[precision] = flops;
    remember_rates("card", rates, when);
  }
  static DeviceRates expected(std::time_t when) {
    return expected_rates("card", modest_card, when);
  }
  void store(const std::string& text) { write(cache_path("rates", "card").concat(".json"), text); }
};

TEST_F(RateCache, KeepsTheBestRatesOfEachCard) {
  remember_rates("card", {.start_seconds = 9, .upload = 4, .download = 4, .flops = {{7}}}, noon);
  remember_rates("card", {.start_seconds = 1, .upload = 2, .download = 8, .flops = {{6}}}, noon);
  const DeviceRates rates = expected(noon);
  EXPECT_EQ(std::tuple(rates.start_seconds, rates.upload, rates.download), std::tuple(5, 4, 8));
  EXPECT_EQ(rates.flops.values, (std::array<double, 4>{7, 50, 50, 50}));
  EXPECT_EQ(expected_rates("another card", modest_card, noon).upload, 100);
}

TEST_F(RateCache, LetsPoorRatesExpireButNotGoodOnes) {
  remember(Precision::d, 3, 10, noon);
  remember(Precision::s, 900, 10, noon);
  EXPECT_EQ(expected(noon + 59 * minute).flops[Precision::d], 3);
  EXPECT_EQ(expected(noon + 59 * minute).upload, 10);
  for (const std::time_t when : {noon + 61 * minute, noon - 61 * minute}) {
    const DeviceRates rates = expected(when);
    EXPECT_EQ(rates.flops.values, (std::array<double, 4>{900, 50, 50, 50}));
    EXPECT_EQ(std::tuple(rates.latency_seconds, rates.upload, rates.download),
              std::tuple(0.5, 100, 100));
  }
}

TEST_F(RateCache, RenewsOnlyWhatIsMeasuredAgain) {
  remember(Precision::d, 3, 10, noon);
  remember(Precision::s, 4, 10, noon);
  remember(Precision::s, 2, 5, noon + 50 * minute);
  const DeviceRates rates = expected(noon + 100 * minute);
  EXPECT_EQ(rates.flops.values, (std::array<double, 4>{4, 50, 50, 50}));
  EXPECT_EQ(rates.upload, 10);
}

TEST_F(RateCache, LetsRatesUnderLimitsConfirmARecordButNotBeginOne) {
  const DeviceRates limited{7, 1, 5, 5, {{0, 2}}};
  renew_rates("card", limited, noon);
  EXPECT_EQ(expected(noon).flops[Precision::d], 50);
  remember(Precision::d, 3, 10, noon);
  renew_rates("card", limited, noon + 100 * minute);
  const DeviceRates rates = expected(noon + 150 * minute);
  EXPECT_EQ(std::tuple(rates.start_seconds, rates.upload, rates.flops[Precision::d]),
            std::tuple(2, 10, 3));
}

TEST_F(RateCache, NeverExpectsAPrecisionThatTheCardLacks) {
  remember(Precision::d, lacking_precision, 10, noon);
  EXPECT_EQ(expected(noon + 1000 * minute).flops[Precision::d], lacking_precision);
}

TEST_F(RateCache, ReadsAFileWithoutTimes) {
  store(R"({"download":300.0,"flops":{"values":[900.0,3.0,0.0,1.0]},"latency_seconds":0.25,)"
        R"("start_seconds":3.0,"upload":10.0})");
  const DeviceRates rates = expected(noon);
  EXPECT_EQ(rates.flops.values, (std::array<double, 4>{900, 50, 50, lacking_precision}));
  EXPECT_EQ(std::tuple(rates.start_seconds, rates.latency_seconds, rates.upload, rates.download),
            std::tuple(3, 0.25, 100, 300));
}

TEST_F(RateCache, IgnoresAndReplacesADamagedFile) {
  store("{\"upl");
  EXPECT_EQ(expected(noon).upload, 100);
  remember(Precision::d, 3, 10, noon);
  EXPECT_EQ(expected(noon).upload, 10);
}

}  // namespace
}  // namespace outboard::testing
