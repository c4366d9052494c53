// What a LAPACK call asks of the host and of a device.
#pragma once

#include "call/lapack_call.hpp"
#include "plan/cost.hpp"

namespace outboard {

// Drivers hold their operands whole, and may need several times as much.
std::int64_t least_device_bytes(const LapackCall& call);

// Nothing if the call plainly cannot be done in `memory` bytes on the device.
std::optional<Job> job_of(const LapackCall& call, std::int64_t memory);

}  // namespace outboard
