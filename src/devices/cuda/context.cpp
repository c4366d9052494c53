#include "devices/cuda/context.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "devices/device.hpp"

namespace outboard::cuda {
namespace {

// Neither has a destructor, so both outlast every exit handler.
std::mutex in_use;
std::atomic<bool> exiting = false;

}  // namespace

Context::Context(int index) {
  const Driver& api = driver();
  api.check(api.cuDeviceGet(&device_, index), "finding the GPU");
  api.check(api.cuDevicePrimaryCtxRetain(&handle_, device_), "starting the GPU");
  api.check(api.cuCtxGetId(handle_, &id_), "identifying the GPU's context");
}

Context::~Context() {
  if (!exiting) driver().cuDevicePrimaryCtxRelease(device_);
}

void Context::verify() const {
  const Scope scope(*this);
  unsigned long long id = 0;
  if (driver().cuCtxGetId(handle_, &id) == CUDA_SUCCESS && id == id_) return;
  throw DeviceError("the program has reset the GPU");
}

Context::Scope::Scope(const Context& context) : lock_(in_use) {
  if (exiting) throw DeviceError("the process is exiting, and CUDA has shut down");
  driver().check(driver().cuCtxPushCurrent(context.handle_), "entering the GPU's context");
}

Context::Scope::~Scope() {
  CUcontext ours = nullptr;
  driver().cuCtxPopCurrent(&ours);
}

void stop_before_vendor_exit_handlers() {
  // A forked child inherits the handler, and perhaps the lock as another thread held it.
  static const pid_t owner = getpid();
  std::atexit([] {
    exiting = true;
    if (getpid() == owner) const std::lock_guard wait_for_other_threads(in_use);
  });
}

}  // namespace outboard::cuda
