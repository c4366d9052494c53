#include "system/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace outboard {
namespace {

template <typename Number>
Number least_over_groups(const std::filesystem::path& root,
                         Number (*limit_of)(const std::filesystem::path&)) {
  Number least = std::numeric_limits<Number>::max();
  // Each line is "number:controllers:path"; version 2 names no controllers.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    least = std::min(least, limit_of(group));
    for (const auto& name : std::filesystem::path(path).relative_path()) {
      least = std::min(least, limit_of(group /= name));
    }
  }
  return least;
}

// Version 2 has both numbers in one file, and version 1 has a file for each.
long quota_cores(const std::filesystem::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : std::numeric_limits<long>::max();
}

std::int64_t memory_left(const std::filesystem::path& group) {
  std::int64_t limit = 0;
  std::int64_t used = 0;
  std::string prefix;  // of the counts that include the groups below
  if (std::ifstream(group / "memory.max") >> limit) {
    std::ifstream(group / "memory.current") >> used;
  } else if (std::ifstream(group / "memory.limit_in_bytes") >> limit) {
    std::ifstream(group / "memory.usage_in_bytes") >> used;
    prefix = "total_";
  } else {
    return std::numeric_limits<std::int64_t>::max();
  }
  std::ifstream counts(group / "memory.stat");
  std::int64_t bytes = 0;
  for (std::string name; counts >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") used -= bytes;
  }
  return limit - std::clamp<std::int64_t>(used, 0, limit);
}

}  // namespace

long cores_in_quota(const std::filesystem::path& root) {
  return least_over_groups(root, quota_cores);
}

std::int64_t memory_left_in_groups(const std::filesystem::path& root) {
  return least_over_groups(root, memory_left);
}

}  // namespace outboard
