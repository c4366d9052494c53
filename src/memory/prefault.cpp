#include "memory/prefault.hpp"

#include <sys/mman.h>

#include <thread>

#include "memory/host_memory.hpp"

namespace outboard {

void Prefault::begin(const Matrix& output) {
  constexpr std::int64_t piece = huge_page_bytes;
  if (!output.contiguous() || output.bytes() < 4 * piece) return;
  end_ = output.data + output.bytes();
  end_ -= reinterpret_cast<std::uintptr_t>(end_) % piece;
  remaining_ = (end_ - output.data) / piece;
}

void Prefault::end() {
  remaining_ = 0;
  while (stepping_ > 0) std::this_thread::yield();
}

bool Prefault::step() {
  if (remaining_ <= 0) return false;
  ++stepping_;
  const std::int64_t pieces = remaining_--;
  // A kernel before 5.14 refuses, and the downloads take the faults after all.
  if (pieces > 0) madvise(end_ - pieces * huge_page_bytes, huge_page_bytes, MADV_POPULATE_WRITE);
  --stepping_;
  return pieces > 0;
}

}  // namespace outboard
