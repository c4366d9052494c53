// From the arguments of a LAPACK function to a typed call.
#pragma once

#include <optional>

#include "call/abi.hpp"
#include "call/array_call.hpp"
#include "call/lapack_call.hpp"

namespace outboard {

// Nothing if LAPACK would reject an argument, the lengths of workspaces aside. `norm` gets the
// value of a routine that returns one, in the call's precision.
std::optional<LapackCall> decode_lapack(const RawCall& raw, IntegerWidth width, std::byte* norm);

// Nothing if the name is not one of ours.
std::optional<LapackCall> decode_lapack(const ArrayCall& arrays);

}  // namespace outboard
