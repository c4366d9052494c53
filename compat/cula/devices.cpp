// Counting, choosing and describing devices.
#include <cstdio>
#include <string>

#include "arguments.hpp"
#include "lifetime.hpp"

namespace outboard::cula {
namespace {

// Outboard itself would take a negative number for the host, or for all devices.
void require_device(int device) {
  int count = 0;
  check(outboard_device_count(&count));
  if (device >= 0 && device < count) return;
  throw Failure(culaArgumentError,
                "dev is " + std::to_string(device) + ", but devices count from 0 and there are " +
                    std::to_string(count),
                1);
}

}  // namespace
}  // namespace outboard::cula

using namespace outboard::cula;

culaStatus culaGetDeviceCount(int* num) {
  return recorded(__func__, [&] {
    require_address(1, "num", num);
    check(outboard_device_count(num));
  });
}

culaStatus culaSelectDevice(int dev) {
  return recorded(__func__, [&] {
    require_device(dev);
    if (this_thread_initialized()) {
      throw Failure(culaRuntimeError, "this thread has a device; select before culaInitialize");
    }
    check(outboard_select_device(dev));
  });
}

culaStatus culaGetExecutingDevice(int* dev) {
  return recorded(__func__, [&] {
    require_address(1, "dev", dev);
    require_initialized();
    check(outboard_executing_device(dev));
  });
}

culaStatus culaGetDeviceInfo(int dev, char* buf, int bufsize) {
  return recorded(__func__, [&] {
    require_device(dev);
    require_address(2, "buf", buf);
    require_at_least(3, "bufsize", bufsize, 1);
    outboard_device_info info{};
    check(outboard_describe_device(dev, &info));
    std::snprintf(buf, bufsize, "Device %d: %s, %lld MiB, %d cores at %d MHz", dev, info.name,
                  static_cast<long long>(info.total_memory >> 20), info.cores, info.megahertz);
  });
}
