// Outboard's side: checked calls, owned memory, and what its report says.
#pragma once

#include <outboard/outboard.h>

#include <cstdint>
#include <string>

#include "harness.hpp"

namespace bench {

void check(outboard_status status);

// Throws if the memory is of another kind, as page-locked memory is without a device.
Owned<double> allocate(outboard_memory_kind kind, std::size_t count);

void copy_values(std::int64_t count, const double* from, double* to);

// Complains unless `body` calls the routine, and the report has all of those calls as offloaded.
void expect_offloaded(const std::string& routine, const Action& body);

}  // namespace bench
