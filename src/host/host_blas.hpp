#pragma once

#include "call/abi.hpp"
#include "call/call.hpp"
#include "call/split.hpp"

namespace outboard {

// Makes the call with its arguments untouched. The library must have the function.
Returned forward(const Library& library, const RawCall& raw);

// Computes a call in the library, or with the plain kernels if it lacks the function.
void compute_on_host(const Library& library, const Call& call);
void compute_on_host(const Library& library, const Call& call, const Tile& tile);

}  // namespace outboard
