// Runs one call of level 1 or 2 on a device.
#pragma once

#include <optional>
#include <vector>

#include "call/vector_call.hpp"
#include "engine/residence.hpp"
#include "memory/arena.hpp"

namespace outboard {

class VectorRunner {
 public:
  // `solver` is needed only for a call that widens. `written` is set once the program's operands
  // may have changed, also when `run` throws.
  VectorRunner(Residence& residence, Arena& arena, Mover& mover, Solver* solver, bool& written)
      : residence_(residence), arena_(arena), mover_(mover), solver_(solver), written_(written) {}

  // Queues the call if all of its operands are resident. Otherwise it returns with the results on
  // the host. Throws Declined or DeviceError.
  void run(VectorCall call);

 private:
  struct Output {
    Matrix host;
    Matrix device;
    Part part;
  };

  Matrix room_for(const Matrix& like, Precision precision);
  // Turns a view of the host's memory into one of the device's.
  void bring(Matrix& operand, Part part, bool read, bool written);
  void sum_in_double(const VectorCall& call);

  Residence& residence_;
  Arena& arena_;
  Mover& mover_;
  Solver* solver_;
  bool& written_;
  std::optional<Arena::Use> use_;
  std::vector<Output> outputs_;
  bool in_place_ = false;  // an output is resident or mapped
};

}  // namespace outboard
