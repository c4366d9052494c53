#pragma once

#include <filesystem>

namespace outboard {

// The cores that this thread may use: its affinity mask, capped by the CPU quota of its control
// group and of those above it. `root` is where /proc and /sys are found.
int usable_cores(const std::filesystem::path& root = "/");

}  // namespace outboard
