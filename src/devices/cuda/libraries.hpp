// NVIDIA's driver and cuBLAS, loaded on first use so that the plug-in itself needs neither.
#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include <string>
#include <vector>

#include "devices/device.hpp"

namespace outboard::cuda {

// NVIDIA's headers rename many functions by macro (cuMemAlloc is cuMemAlloc_v2). Members and
// symbol names both go through that renaming, so they always match the declared types.
// clang-format off
#define OUTBOARD_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
  X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
  X(cuDevicePrimaryCtxRelease) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetId) \
  X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostRegister) X(cuMemHostUnregister) \
  X(cuPointerGetAttributes) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpy2DAsync) \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy) \
  X(cuEventRecord) X(cuEventQuery) X(cuMemsetD2D32Async) X(cuModuleLoadData) X(cuModuleUnload) \
  X(cuModuleGetFunction) X(cuLaunchKernel) X(cuCtxSynchronize) X(cuMemcpyDtoDAsync) \
  X(cuMemHostGetDevicePointer) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuLibraryLoadData) \
  X(cuLibraryGetKernel) X(cuCtxGetCurrent) X(cuThreadExchangeStreamCaptureMode) \
  X(cuLaunchKernelEx) X(cuKernelGetAttribute) X(cuKernelSetAttribute)

#define OUTBOARD_BLAS_FUNCTIONS(X) \
  X(cublasCreate) X(cublasDestroy) X(cublasSetStream) X(cublasSetMathMode) \
  X(cublasGetStatusString) X(cublasGetProperty)
// clang-format on

#define OUTBOARD_MEMBER(function) decltype(&::function) function = nullptr;

struct Driver {
  OUTBOARD_DRIVER_FUNCTIONS(OUTBOARD_MEMBER)

  void check(CUresult result, const char* action) const;
  // For a step at which the driver may load a kernel, as it does at the first launch. Throws
  // Declined if the code does not suit the GPU or the driver.
  void check_kernel(CUresult result, const char* action) const;
};

struct Blas {
  OUTBOARD_BLAS_FUNCTIONS(OUTBOARD_MEMBER)
  void* library = nullptr;

  void check(cublasStatus_t status, const char* action) const;
  void* find(const std::string& symbol) const;
};

#undef OUTBOARD_MEMBER

// These throw DeviceError, with what to install, if the library is unusable.
const Driver& driver();
const Blas& blas();
void* open_solver();

// Of the two forms in which each file of kernels is embedded, the one that the driver can load.
// They are the same unless the build had a compiler for earlier drivers too.
const void* code_for_driver(const void* own, const void* earlier);

// As Plugin::components. The libraries that it finds are those that this process uses from then on.
std::vector<Component> describe_libraries(const std::string& program);

}  // namespace outboard::cuda
