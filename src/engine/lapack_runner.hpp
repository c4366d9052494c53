#pragma once

#include <memory>

#include "call/lapack_call.hpp"
#include "engine/pipeline.hpp"
#include "memory/arena.hpp"

namespace outboard {

// Runs LAPACK calls on a device, one at a time.
class LapackRunner {
 public:
  // Loads the device's solver, and throws Declined if it has none.
  LapackRunner(Device& device, Queues& queues, Stager& stager, Workspace& workspace);

  // If it throws, Declined or DeviceError, the host can still make the call.
  void run(const LapackCall& call, Traffic& traffic);

  Solver& solver() { return *solver_; }

 private:
  Device& device_;
  Queues& queues_;
  Stager& stager_;
  Arena arena_;
  std::unique_ptr<Solver> solver_;
};

}  // namespace outboard
