// Failures: thrown inside the library, and kept for each thread at its boundary.
#pragma once

#include <stdexcept>
#include <string>

#include "exports.hpp"
#include "outboard/outboard.h"
#include "system/function_ref.hpp"

namespace outboard::cula {

struct Failure : std::runtime_error {
  Failure(culaStatus new_status, const std::string& message, culaInfo new_info = 0)
      : std::runtime_error(message), status(new_status), info(new_info) {}

  culaStatus status;
  culaInfo info;
};

// Throws unless a call to Outboard succeeded. Its routines have CULA's arguments in CULA's order.
void check(outboard_status status);

using Work = FunctionRef<>;

// Does the work of the named function, and makes the outcome this thread's latest status.
culaStatus recorded(const char* function, Work work);

// Records that a Fortran entry point got no address for a number or a letter.
culaStatus absent_argument(const char* function, int position);

}  // namespace outboard::cula
