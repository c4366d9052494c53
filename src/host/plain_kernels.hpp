#pragma once

#include "call/call.hpp"

namespace outboard {

// Computes a call on this thread without any BLAS. It is the emulated device's arithmetic, and
// what stands behind our exported names in a process that has no BLAS at all.
void compute_plainly(const Call& call);

}  // namespace outboard
