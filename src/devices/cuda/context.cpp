#include "devices/cuda/context.hpp"

#include "devices/device.hpp"

namespace outboard::cuda {
namespace {

void require_open() {
  if (!ExitGuard::open()) throw DeviceError("the process is exiting, and CUDA has shut down");
}

}  // namespace

Context::Context(int index) {
  const Driver& api = driver();
  api.check(api.cuDeviceGet(&device_, index), "finding the GPU");
  api.check(api.cuDevicePrimaryCtxRetain(&handle_, device_), "starting the GPU");
  api.check(api.cuCtxGetId(handle_, &id_), "identifying the GPU's context");
}

Context::~Context() {
  const ExitGuard guard;
  if (ExitGuard::open()) driver().cuDevicePrimaryCtxRelease(device_);
}

int Context::attribute(CUdevice_attribute name) const {
  const Scope scope(*this);
  int value = 0;
  driver().check(driver().cuDeviceGetAttribute(&value, name, device_), "describing the GPU");
  return value;
}

void Context::verify() const {
  const ExitGuard guard;
  require_open();
  unsigned long long id = 0;
  if (driver().cuCtxGetId(handle_, &id) == CUDA_SUCCESS && id == id_) return;
  throw DeviceError("the program has reset the GPU");
}

Context::Scope::Scope(const Context& context) {
  require_open();
  driver().check(driver().cuCtxPushCurrent(context.handle_), "entering the GPU's context");
}

Context::Scope::~Scope() {
  CUcontext ours = nullptr;
  driver().cuCtxPopCurrent(&ours);
}

}  // namespace outboard::cuda
