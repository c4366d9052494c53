#pragma once

#include <sched.h>

#include <array>
#include <filesystem>

#include "system/rank.hpp"

namespace outboard {

// The union of the affinity masks of the process's threads. OpenMP may have bound the calling
// thread to one core of many, and a new thread would inherit that.
using CoreMask = std::array<cpu_set_t, 8>;
CoreMask process_affinity();

// The cores in that mask, capped by the CPU quota of our control group and of those above it.
// `root` is where the groups' /proc and /sys are found.
int usable_cores(const std::filesystem::path& root = "/");

// A rank's part of the `own` cores that it is bound to, when `ranks` of them have `of_job` cores.
int part_of_cores(int own, int of_job, int ranks);

// That part for this process, capped by its part of the quota.
int cores_of_rank(const Rank& rank, const std::filesystem::path& root = "/");

}  // namespace outboard
