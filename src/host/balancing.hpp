// What geevx gives beside geev's results: how A was balanced, which a device does not tell, and
// with vectors the Schur form.
#pragma once

#include <optional>

#include "call/abi.hpp"
#include "call/lapack_call.hpp"
#include "memory/host_memory.hpp"

namespace outboard {

class Balancing {
 public:
  // Does nothing for another routine. Gives the call a place for the Schur form, since A must stay
  // whole until the library has balanced it, or marks the call as unsupported.
  Balancing(LapackCall& call, const Library& library);

  // After the device has made the call.
  void finish(const RawCall& raw) const;

 private:
  const LapackCall& call_;
  const Library& library_;
  std::optional<HostMemory> schur_form_;
};

}  // namespace outboard
