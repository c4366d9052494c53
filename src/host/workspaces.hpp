#pragma once

#include <complex>
#include <cstdlib>
#include <memory>

#include "call/abi.hpp"
#include "call/lapack_call.hpp"

namespace outboard {

// The workspaces of a LAPACK call whose caller gives none. They are entered among its arguments.
class Workspaces {
 public:
  // Asks `routine` for their sizes. Throws std::bad_alloc, also for one that its integers cannot
  // count.
  Workspaces(RawCall& raw, const LapackCall& call, void* routine, IntegerWidth width);
  Workspaces(const Workspaces&) = delete;
  Workspaces& operator=(const Workspaces&) = delete;

 private:
  struct Space {
    Argument array;
    Argument length_argument;
    std::int64_t length = -1;
    std::complex<double> answer = 0;
    std::unique_ptr<void, void (*)(void*)> memory{nullptr, std::free};
  };

  // The last is the integers or reals of a condition estimate.
  std::array<Space, 4> spaces_{{{Argument::work, Argument::lwork},
                                {Argument::rwork, Argument::lrwork},
                                {Argument::iwork, Argument::liwork},
                                {Argument::other, Argument::other}}};
};

}  // namespace outboard
