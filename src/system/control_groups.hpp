// The limits that containers and batch systems set, in either version of control groups. `root` is
// where /proc and /sys are found. With no limit, each gives the largest number.
#pragma once

#include <cstdint>
#include <filesystem>

namespace outboard {

// The tightest CPU quota of our groups and of those above them, in whole cores.
long cores_in_quota(const std::filesystem::path& root);

// The fewest bytes that any of those may still take, if its cached files make way.
std::int64_t memory_left_in_groups(const std::filesystem::path& root);

}  // namespace outboard
