#pragma once

#include <cstdint>

#include "devices/device.hpp"

namespace outboard {

// Its cores are those that this process may use, and its threads all that the machine has.
DeviceDescription host_description();
// Within the limits of our control groups.
std::int64_t host_free_memory();

}  // namespace outboard
