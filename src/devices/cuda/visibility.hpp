// Which NVIDIA GPUs a process can see. This is part of the engine, and needs no plug-in or driver.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>

#include "system/rank.hpp"

namespace outboard {

inline constexpr const char* visible_variable = "CUDA_VISIBLE_DEVICES";

// Null if it is unset.
inline const char* visible_list() {
  return std::getenv(visible_variable);
}

// If the rank was given GPUs of its own, by a wrapper or by Slurm: how many ranks have each of
// them.
std::optional<int> sharers_of_own_gpus(const Rank& rank, const std::filesystem::path& root = "/");

// How many GPUs the process may use, without the driver, which is slow to start and then lost to
// forked children. Zero if that cannot be told. `root` is where /dev and /proc are found.
int visible_gpu_count(const std::filesystem::path& root = "/");

// The same, but zero if the list has an entry that only the driver can judge, such as a UUID.
int certain_gpu_count(const std::filesystem::path& root = "/");

}  // namespace outboard
