// The workspace arguments of a LAPACK call. A device needs none of them, but the program must see
// what its own library would have made of them.
#pragma once

#include "call/abi.hpp"
#include "call/lapack_call.hpp"

namespace outboard {

bool is_workspace_query(const RawCall& raw, IntegerWidth width);

// Whether the library is sure to accept the lengths. It may be asked, through the workspaces.
bool has_enough_workspace(const RawCall& raw, const LapackCall& call, const Library& library);

// Libraries differ in the precision in which they return a norm. So the one that the device found
// is given to the library, as a matrix of one element.
Returned norm_as_returned(const LapackCall& call, const Library& library);

// Leaves what the library does after a success: the best lengths in the workspaces, info = 0, and A
// spoilt where it would have served as a workspace.
void signal_success(const RawCall& raw, const LapackCall& call, const Library& library);

// Leaves a negative info, for a call that was not made.
void signal_refusal(const RawCall& raw, const Library& library);

}  // namespace outboard
