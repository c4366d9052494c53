// The process's threads for arithmetic on the host. They start when first needed, sleep when idle
// and are never stopped, so exit handlers can use them. A forked child starts its own.
#pragma once

#include <cstdint>

#include "system/function_ref.hpp"

namespace outboard {

// It is given the task's number.
using TaskBody = FunctionRef<std::int64_t>;

// Runs each task from 0 to `tasks` once, on up to `threads` threads, the caller's included, all in
// the caller's floating-point mode. While another caller has the workers, this one works alone.
// If tasks throw, the others still run, and then one of the exceptions is thrown here.
void run_tasks(std::int64_t tasks, int threads, TaskBody body);

}  // namespace outboard
