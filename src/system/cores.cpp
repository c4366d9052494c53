#include "system/cores.hpp"

#include <sys/sysinfo.h>

#include <algorithm>
#include <string>

#include "system/control_groups.hpp"

namespace outboard {
namespace {

int count_of(const CoreMask& mask) {
  return std::max(1, CPU_COUNT_S(sizeof mask, mask.data()));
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
  return static_cast<int>(std::min<long>(count_of(process_affinity()), cores_in_quota(root)));
}

// Rounding the sharers down leaves whole the cores of ranks that were bound unevenly.
int part_of_cores(int own, int of_job, int ranks) {
  const long sharers = std::max(1L, long{ranks} * own / std::max(own, of_job));
  return static_cast<int>(std::max(1L, own / sharers));
}

int cores_of_rank(const Rank& rank, const std::filesystem::path& root) {
  const CoreMask own = process_affinity();
  CoreMask all{};
  const pid_t launcher = JobLauncher(rank).pid();
  const bool seen = launcher != 0 && sched_getaffinity(launcher, sizeof all, all.data()) == 0;
  CPU_OR_S(sizeof all, all.data(), all.data(), own.data());
  const int part =
      part_of_cores(count_of(own), seen ? count_of(all) : get_nprocs(), rank.local_count);
  return static_cast<int>(std::clamp<long>(cores_in_quota(root) / rank.local_count, 1, part));
}

}  // namespace outboard
