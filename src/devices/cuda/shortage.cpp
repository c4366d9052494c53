#include "devices/cuda/shortage.hpp"

#include "devices/cuda/libraries.hpp"

namespace outboard::cuda {

bool lacked_memory(StatedCause cause) {
  // Never destroyed: calls may come from atexit handlers.
  static auto* const shortages = new Shortages;
  std::size_t free = 0;
  std::size_t total = 0;
  unsigned long long context = 0;
  // A GPU that has faulted does not give its free memory.
  return driver().cuMemGetInfo(&free, &total) == CUDA_SUCCESS &&
         driver().cuCtxGetId(nullptr, &context) == CUDA_SUCCESS &&
         shortages->explain(cause, context, free);
}

}  // namespace outboard::cuda
