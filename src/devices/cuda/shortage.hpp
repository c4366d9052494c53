// A kernel is loaded at its first use, and NVIDIA's code does not always say why that failed. One
// that found no memory may go on failing in its context when there is room again.
#pragma once

#include <cstdint>
#include <mutex>
#include <set>

namespace outboard::cuda {

// The cause that the status of a failure gives.
enum class StatedCause { no_memory, none, other };

// Remembers the contexts in which something has failed for want of memory.
class Shortages {
 public:
  // Whether want of memory explains a failure after which the GPU has `free_bytes`.
  bool explain(StatedCause cause, std::uint64_t context, std::size_t free_bytes) {
    const std::lock_guard lock(mutex_);
    if (cause == StatedCause::no_memory || free_bytes < room_for_kernels) {
      contexts_.insert(context);
      return true;
    }
    return cause == StatedCause::none && contexts_.contains(context);
  }

 private:
  static constexpr std::size_t room_for_kernels = 128 << 20;

  std::mutex mutex_;
  std::set<std::uint64_t> contexts_;
};

// Whether what has just failed in the current context lacked only memory, so that the GPU is sound.
bool lacked_memory(StatedCause cause);

}  // namespace outboard::cuda
