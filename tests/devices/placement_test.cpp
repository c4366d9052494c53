#include "devices/placement.hpp"

#include "devices/cuda/visibility.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

namespace outboard {
namespace {

// A machine's /dev and /proc.
class Placement : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    std::filesystem::create_directories(root_ + "/dev");
    if (const char* value = std::getenv(visible_)) saved_ = value;
    unsetenv(visible_);
  }
  void TearDown() override {
    std::filesystem::remove_all(root_);
    saved_ ? setenv(visible_, saved_->c_str(), 1) : unsetenv(visible_);
  }

  void add_nodes(std::initializer_list<const char*> names) {
    for (const char* name : names) std::ofstream(root_ + "/dev/" + name).put('\n');
  }

  const char* visible_ = "CUDA_VISIBLE_DEVICES";
  std::optional<std::string> saved_;
  std::string root_ = ::testing::TempDir() + "outboard-XXXXXX";
};

TEST_F(Placement, CountsTheGpusThatHaveANodeAndAreListed) {
  add_nodes({"nvidiactl", "nvidia-uvm", "nvidia-nvswitch0", "nvidia"});
  EXPECT_EQ(visible_gpu_count(root_), 0);
  add_nodes({"nvidia0", "nvidia3", "nvidia12"});
  EXPECT_EQ(visible_gpu_count(root_), 3);
  for (const char* bus : {"0000:01:00.0", "0000:02:00.0"}) {
    std::filesystem::create_directories(root_ + "/proc/driver/nvidia/gpus/" + bus);
  }
  EXPECT_EQ(visible_gpu_count(root_), 2);
  for (const auto& [list, count] :
       {std::pair{"GPU-8932f937", 1}, {"1, 0", 2}, {"0,-1,1", 1}, {"0,1,2,3", 2}, {"", 0}}) {
    setenv(visible_, list, 1);
    EXPECT_EQ(visible_gpu_count(root_), count) << list;
  }
}

TEST_F(Placement, IsCertainOnlyOfDistinctIndicesThatHaveANode) {
  setenv(visible_, "0", 1);
  EXPECT_EQ(certain_gpu_count(root_), 0);
  add_nodes({"nvidiactl", "nvidia0", "nvidia1"});
  for (const auto& [list, count] : {std::pair{"1", 1},
                                    {"1,0", 2},
                                    {"2", 0},
                                    {"0,0", 0},
                                    {"0,-1", 0},
                                    {"GPU-8932f937", 0},
                                    {"", 0}}) {
    setenv(visible_, list, 1);
    EXPECT_EQ(certain_gpu_count(root_), count) << list;
  }
  unsetenv(visible_);
  EXPECT_EQ(certain_gpu_count(root_), 2);
}

TEST_F(Placement, ARankThatSeesOnlySomeGpusHasThemWithFewerRanks) {
  const Rank rank{.local_count = 4, .variable = "RANK"};
  if (JobLauncher(rank).variable(visible_)) GTEST_SKIP() << "needs " << visible_ << " unset";
  add_nodes({"nvidia0", "nvidia1"});
  EXPECT_EQ(sharers_of_own_gpus(rank, root_), std::nullopt);
  setenv(visible_, "0,1", 1);
  EXPECT_EQ(sharers_of_own_gpus(rank, root_), std::nullopt);
  setenv(visible_, "1", 1);
  EXPECT_EQ(sharers_of_own_gpus(rank, root_), 2);
  add_nodes({"nvidia2", "nvidia3"});
  EXPECT_EQ(sharers_of_own_gpus(rank, root_), 1);
}

TEST_F(Placement, EachDeviceKnowsHowManyRanksWereDealtIt) {
  for (int devices = 1; devices <= 5; ++devices) {
    std::vector<DeviceChoice> pool(devices, {"cuda"});
    for (int index = 0; index < devices; ++index) pool[index].index = index;
    for (int ranks = 1; ranks <= 9; ++ranks) {
      std::vector<double> given(devices);
      for (int local = 0; local < ranks; ++local) {
        const auto hand = deal_devices(pool, {.local = local, .local_count = ranks});
        ASSERT_FALSE(hand.empty());
        EXPECT_EQ(hand.front().index, local % devices);
        for (const DeviceChoice& choice : hand) given[choice.index] += 1.0 / choice.sharers;
      }
      for (const double memory : given) EXPECT_NEAR(memory, 1, 1e-12) << devices << ' ' << ranks;
    }
  }
}

}  // namespace
}  // namespace outboard
