// Runs a program as a child while looking, from outside, as if we were that program.
#pragma once

#include <functional>

namespace outboard::cli {

struct Outcome {
  int status;    // as from waitpid
  bool started;  // false if `child` returned in place of becoming the program
};

// Forks, runs `child`, passes signals on to it and waits for its end. Unless told to keep them,
// closes our copies of its descriptors but for standard error, so that the other end of a pipe
// sees the program close it.
Outcome supervise(const std::function<int()>& child, bool keep_descriptors);

// Dies of the signal in a wait status, or returns its exit status.
int exit_like(int status);

}  // namespace outboard::cli
