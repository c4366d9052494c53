// The host's LAPACK, for callers who give no workspaces and want a status in place of xerbla.
#pragma once

#include <string>

#include "api/operands.hpp"
#include "call/lapack_call.hpp"

namespace outboard::api {

// Every array is on the host, and `call` is what they decode to.
void call_host_lapack(const Library& library, Operands& operands, const LapackCall& call);

// Of one that is positive.
std::string meaning_of_info(const LapackCall& call, int info);

}  // namespace outboard::api
