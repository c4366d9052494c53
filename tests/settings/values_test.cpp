#include "settings/values.hpp"

#include <gtest/gtest.h>

namespace outboard {
namespace {

TEST(Values, ReadSizesAsPeopleTypeThem) {
  for (const char* text : {"8G", "8g", "8GB", "8gb", "8GiB", "8 GiB", " 8G\r\n", "8192M", "8.0G",
                           "8589934592", "8589934592B", "8388608k"}) {
    EXPECT_EQ(parse_bytes(text), std::int64_t{8} << 30) << text;
  }
  EXPECT_EQ(parse_bytes("1.5T"), std::int64_t{3} << 39);
  for (const char* text :
       {"", "G", "0", "-1G", "8X", "8GG", "1,5G", "8iB", "nan", "inf", "1e30T"}) {
    EXPECT_THROW(parse_bytes(text), std::invalid_argument) << text;
  }
}

TEST(Values, ReadFractionsAndCounts) {
  for (const char* text : {"0.25", ".25", "25%", " 25 % "}) EXPECT_EQ(parse_fraction(text), 0.25);
  for (const char* text : {"1.5", "-0.1", "0,25", "half", "nan"}) {
    EXPECT_THROW(parse_fraction(text), std::invalid_argument) << text;
  }
  EXPECT_EQ(parse_count(" 12 ", 16), 12);
  for (const char* text : {"0", "17", "1.5", "4x"}) {
    EXPECT_THROW(parse_count(text, 16), std::invalid_argument) << text;
  }
}

TEST(Values, ReadListsOfDevices) {
  const auto devices = parse_devices("CUDA:1, emulated:memory=1M, gflops=2.5,fail_at=7;cuda");
  ASSERT_EQ(devices.size(), 3);
  EXPECT_EQ(devices[0].id(), "cuda:1");
  const EmulatedOptions& options = devices[1].emulated;
  EXPECT_EQ(std::tuple(options.memory, options.gflops, options.fail_at),
            std::tuple(1 << 20, 2.5, 7));
  EXPECT_EQ(devices[2].id(), "cuda:0");
  EXPECT_TRUE(parse_devices(" Auto ").empty());
  for (const char* text : {"gpu", "cuda:x", "cuda:-1", "cuda:0,memory=1G", "emulated:speed=1",
                           "emulated:memory", "emulated:gflops=0", "../x"}) {
    EXPECT_THROW(parse_devices(text), std::invalid_argument) << text;
  }
}

}  // namespace
}  // namespace outboard
