// Programs compare these with each other, and refuse to run if one is below its minimum.
#include <algorithm>

#include "exports.hpp"
#include "outboard/outboard.h"

namespace {

// Outboard's CUDA device needs a driver and a cuBLAS of CUDA 12.
constexpr culaVersion least_cuda = 12000;

// A device that is not CUDA's has no such version, and must still pass the program's check.
culaVersion version_in_use(int outboard_device_info::*version) {
  int device = 0;
  outboard_device_info info{};
  const bool known = outboard_executing_device(&device) == OUTBOARD_SUCCESS &&
                     outboard_describe_device(device, &info) == OUTBOARD_SUCCESS;
  return known ? std::max(info.*version, least_cuda) : 0;
}

}  // namespace

culaVersion culaGetVersion() {
  return CULA_VERSION_NUMBER;
}

culaVersion culaGetCudaMinimumVersion() {
  return least_cuda;
}

culaVersion culaGetCudaRuntimeVersion() {
  return version_in_use(&outboard_device_info::driver_version);
}

culaVersion culaGetCudaDriverVersion() {
  return version_in_use(&outboard_device_info::driver_version);
}

culaVersion culaGetCublasMinimumVersion() {
  return least_cuda;
}

culaVersion culaGetCublasRuntimeVersion() {
  return version_in_use(&outboard_device_info::blas_version);
}
