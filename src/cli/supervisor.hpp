// Runs a program as a child while looking, from outside, as if we were that program.
#pragma once

#include <functional>

namespace outboard::cli {

// Forks, runs `child`, passes signals on to it and returns its wait status.
int supervise(const std::function<int()>& child);

// Dies of the signal in a wait status, or returns its exit status.
int exit_like(int status);

}  // namespace outboard::cli
