#include "system/threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace outboard {

void prefer_short_time_slices() {
  // The kernel's sched_attr, which older C libraries do not declare.
  struct {
    std::uint32_t size;
    std::uint32_t policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t slice_nanoseconds;
    std::uint64_t deadline;
    std::uint64_t period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  attributes.slice_nanoseconds = 100'000;  // the least allowed
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace outboard
