#pragma once

#include <atomic>
#include <cstdint>

#include "call/matrix.hpp"

namespace outboard {

// Has the system provide the pages of a fresh output ahead of time, without changing its contents.
// Left to the downloads, a few threads would take all of the faults while the others wait.
// One thread calls `begin` and `end`; any may call `step` at any time.
class Prefault {
 public:
  // Does nothing for an output that is small, or has padding that would be paged in with it.
  void begin(const Matrix& output);
  // Returns once no thread is in `step`.
  void end();

  // Pages in the next piece. False if none is left.
  bool step();
  bool pending() const { return remaining_ > 0; }

 private:
  std::byte* end_ = nullptr;
  std::atomic<std::int64_t> remaining_ = 0;  // pieces before `end_`
  std::atomic<int> stepping_ = 0;
};

}  // namespace outboard
