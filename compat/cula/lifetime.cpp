#include "lifetime.hpp"

#include <atomic>

namespace outboard::cula {
namespace {

// Some programs initialise once for all threads, and others in each. Counting threads serves both,
// and one thread's culaShutdown does not stop another that is still at work.
std::atomic<int> initialized_threads = 0;
thread_local bool initialized_here = false;

}  // namespace

bool this_thread_initialized() {
  return initialized_here;
}

void require_initialized() {
  if (initialized_threads == 0) throw Failure(culaNotInitialized, "call culaInitialize first");
}

outboard_status synchronize_own_device() {
  int device = 0;
  const outboard_status status = outboard_executing_device(&device);
  return status == OUTBOARD_SUCCESS ? outboard_synchronize(device) : status;
}

culaStatus run_routine(const char* function, Form form, Work work) {
  return recorded(function, [&] {
    require_initialized();
    if (form == Form::host) return work();
    // The program's own copies and kernels use these arrays, in queues that are not ours.
    check(synchronize_own_device());
    try {
      work();
    } catch (const Failure& failure) {
      // A singular matrix has its factors too.
      if (failure.status == culaDataError) check(synchronize_own_device());
      throw;
    }
    check(synchronize_own_device());
  });
}

culaStatus shut_down() {
  if (!initialized_here) return culaNoError;
  initialized_here = false;
  if (--initialized_threads == 0) outboard_free_cached_memory(OUTBOARD_ALL_DEVICES);
  return culaNoError;
}

}  // namespace outboard::cula

using namespace outboard::cula;

culaStatus culaInitialize() {
  return recorded(__func__, [] {
    int count = 0;
    check(outboard_device_count(&count));
    if (count == 0) throw Failure(culaNoHardware, "run `outboard doctor` for the cause");
    int device = 0;
    check(outboard_executing_device(&device));
    check(outboard_start_device(device));
    if (!initialized_here) ++initialized_threads;
    initialized_here = true;
  });
}

void culaFreeBuffers() {
  if (initialized_threads > 0) outboard_free_cached_memory(OUTBOARD_ALL_DEVICES);
}
