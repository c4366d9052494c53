#include "system/cores.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <fstream>
#include <thread>

#include "system/control_groups.hpp"

namespace outboard {
namespace {

class Cores : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& name, const std::string& text) {
    const std::filesystem::path path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root_ = ::testing::TempDir() + "outboard-XXXXXX";
};

TEST_F(Cores, FollowTheQuotaOfAnAncestorGroup) {
  const int unlimited = usable_cores(root_);
  write("/proc/self/cgroup", "0::/jobs/mine\n");
  write("/sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(usable_cores(root_), unlimited);
  write("/sys/fs/cgroup/jobs/cpu.max", "50000 100000\n");
  EXPECT_EQ(usable_cores(root_), 1);
}

TEST_F(Cores, FollowAVersionOneQuota) {
  write("/proc/self/cgroup", "5:memory:/x\n4:cpu,cpuacct:/x\n");
  write("/sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_quota_us", "100000\n");
  write("/sys/fs/cgroup/cpu,cpuacct/x/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(usable_cores(root_), 1);
}

TEST_F(Cores, AreTheProcesssWhenOneThreadIsBound) {
  const int all = usable_cores(root_);
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(root_), all);
  }).join();
}

TEST_F(Cores, AreDividedAmongTheRanksThatShareThem) {
  EXPECT_EQ(part_of_cores(16, 16, 4), 4);  // not bound
  EXPECT_EQ(part_of_cores(8, 16, 4), 4);   // bound to a socket
  EXPECT_EQ(part_of_cores(4, 16, 4), 4);   // bound to cores of its own
  EXPECT_EQ(part_of_cores(4, 16, 2), 4);
  EXPECT_EQ(part_of_cores(12, 16, 2), 12);
  EXPECT_EQ(part_of_cores(2, 2, 5), 1);
}

TEST_F(Cores, OfARankAreItsPartOfTheQuota) {
  write("/proc/self/cgroup", "0::/job\n");
  write("/sys/fs/cgroup/job/cpu.max", "200000 100000\n");
  EXPECT_EQ(cores_of_rank({.local_count = 2, .variable = "RANK"}, root_), 1);
}

using GroupMemory = Cores;

TEST_F(GroupMemory, IsWhatTheTightestAncestorLeavesWithoutItsCachedFiles) {
  write("/proc/self/cgroup", "0::/jobs/mine\n");
  write("/sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  write("/sys/fs/cgroup/jobs/mine/memory.current", "100\n");
  EXPECT_EQ(memory_left_in_groups(root_), INT64_MAX);
  write("/sys/fs/cgroup/jobs/memory.max", "1000\n");
  write("/sys/fs/cgroup/jobs/memory.current", "1010\n");
  EXPECT_EQ(memory_left_in_groups(root_), 0);
  write("/sys/fs/cgroup/jobs/memory.stat", "anon 700\ninactive_file 200\nactive_file 110\n");
  EXPECT_EQ(memory_left_in_groups(root_), 300);
}

TEST_F(GroupMemory, FollowsAVersionOneLimit) {
  write("/proc/self/cgroup", "5:memory:/x\n4:cpu,cpuacct:/x\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("/sys/fs/cgroup/memory/x/memory.limit_in_bytes", "1000\n");
  write("/sys/fs/cgroup/memory/x/memory.usage_in_bytes", "900\n");
  write("/sys/fs/cgroup/memory/x/memory.stat", "inactive_file 50\ntotal_inactive_file 200\n");
  EXPECT_EQ(memory_left_in_groups(root_), 300);
}

}  // namespace
}  // namespace outboard
