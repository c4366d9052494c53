#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <string_view>

#include "call/routines.hpp"

namespace outboard {

[[noreturn]] inline void stop_with_lost_input(Function function, std::string_view failure) {
  fmt::print(stderr,
             "outboard: the device failed while writing the result of {} over its input ({}). The "
             "input is gone, so the call cannot be finished; stopping.\n",
             function.name().data(), failure);
  std::abort();
}

}  // namespace outboard
