// The few calls of level 1 that widespread releases of OpenBLAS get wrong.
#pragma once

#include "call/abi.hpp"

namespace outboard {

// Makes the call if it is one of them, and says so. Sizes are 64 bits wide.
bool compute_without_blas(const RawCall& raw, std::byte* result);

}  // namespace outboard
