#include "system/cores.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace outboard {
namespace {

// Version 2 of control groups has both numbers in one file, and version 1 has a file for each.
long quota_cores(const std::filesystem::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : std::numeric_limits<long>::max();
}

}  // namespace

CoreMask process_affinity() {
  CoreMask all{};
  sched_getaffinity(0, sizeof all, all.data());
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    CoreMask own{};
    sched_getaffinity(std::stoi(task.path().filename()), sizeof own, own.data());
    CPU_OR_S(sizeof all, all.data(), all.data(), own.data());
  }
  return all;
}

int usable_cores(const std::filesystem::path& root) {
  const CoreMask mask = process_affinity();
  long cores = std::max(1, CPU_COUNT_S(sizeof mask, mask.data()));

  // Each line is "number:controllers:path"; version 2 names no controllers.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, quota_cores(group));
    for (const auto& name : std::filesystem::path(path).relative_path()) {
      cores = std::min(cores, quota_cores(group /= name));
    }
  }
  return static_cast<int>(cores);
}

}  // namespace outboard
