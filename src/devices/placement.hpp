// Divides a machine's devices among the ranks that run on it.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "settings/device_choice.hpp"
#include "system/rank.hpp"

namespace outboard {

// The rank's devices, from a pool that every rank has. They are dealt in turn, until each device
// has a rank and each rank a device.
std::vector<DeviceChoice> deal_devices(const std::vector<DeviceChoice>& pool, const Rank& rank);

// If the rank was given GPUs of its own, by a wrapper or by Slurm: how many ranks have each of
// them.
std::optional<int> sharers_of_own_gpus(const Rank& rank, const std::filesystem::path& root = "/");

// How many GPUs the process may use, without the driver, which is slow to start and then lost to
// forked children. Zero if that cannot be told. `root` is where /dev and /proc are found.
int visible_gpu_count(const std::filesystem::path& root = "/");

}  // namespace outboard
