// Divides a machine's devices among the ranks that run on it.
#pragma once

#include <vector>

#include "settings/device_choice.hpp"
#include "system/rank.hpp"

namespace outboard {

// The rank's devices, from a pool that every rank has. They are dealt in turn, until each device
// has a rank and each rank a device.
std::vector<DeviceChoice> deal_devices(const std::vector<DeviceChoice>& pool, const Rank& rank);

}  // namespace outboard
