// Programs compare these with each other, and refuse to run if one is below its minimum.
#include "exports.hpp"
#include "outboard/outboard.h"

namespace {

// Outboard's CUDA device needs a driver and a cuBLAS of CUDA 12.
constexpr culaVersion least_cuda = 12000;

// Outboard checks the versions itself when it starts a device, and not every device is CUDA's.
culaVersion version_in_use() {
  int count = 0;
  return outboard_device_count(&count) == OUTBOARD_SUCCESS && count > 0 ? least_cuda : 0;
}

}  // namespace

culaVersion culaGetVersion() {
  return CULA_VERSION_NUMBER;
}

culaVersion culaGetCudaMinimumVersion() {
  return least_cuda;
}

culaVersion culaGetCudaRuntimeVersion() {
  return version_in_use();
}

culaVersion culaGetCudaDriverVersion() {
  return version_in_use();
}

culaVersion culaGetCublasMinimumVersion() {
  return least_cuda;
}

culaVersion culaGetCublasRuntimeVersion() {
  return version_in_use();
}
