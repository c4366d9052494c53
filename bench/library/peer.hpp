// NVIDIA's side. Its libraries are loaded by name, so that their headers are enough to build.
#pragma once

#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <string>

#include "harness.hpp"

namespace bench {

void* open_library(const std::string& name, int version);
void* find_function(void* library, const char* name);
[[noreturn]] void throw_status(const char* function, int status);

template <typename Function>
class Checked;

// Throws unless the function returns 0, which is success in both libraries.
template <typename Status, typename... Parameters>
class Checked<Status(Parameters...)> {
 public:
  Checked(void* library, const char* name)
      : function_(reinterpret_cast<Status (*)(Parameters...)>(find_function(library, name))),
        name_(name) {}

  void operator()(Parameters... arguments) const {
    if (const int status = function_(arguments...); status != 0) throw_status(name_, status);
  }

 private:
  Status (*function_)(Parameters...);
  const char* name_;
};

struct Peer {
  void* runtime = open_library("cudart", CUDART_VERSION / 1000);
  Checked<decltype(cudaSetDevice)> set_device{runtime, "cudaSetDevice"};
  Checked<decltype(cudaMalloc)> device_allocate{runtime, "cudaMalloc"};
  Checked<decltype(cudaFree)> device_free{runtime, "cudaFree"};
  Checked<decltype(cudaHostAlloc)> host_allocate{runtime, "cudaHostAlloc"};
  Checked<decltype(cudaFreeHost)> host_free{runtime, "cudaFreeHost"};
  Checked<decltype(cudaPointerGetAttributes)> describe{runtime, "cudaPointerGetAttributes"};
  Checked<decltype(cudaMemcpy)> copy{runtime, "cudaMemcpy"};
  Checked<decltype(cudaStreamCreateWithFlags)> create_stream{runtime, "cudaStreamCreateWithFlags"};
  Checked<decltype(cudaStreamDestroy)> destroy_stream{runtime, "cudaStreamDestroy"};
  Checked<decltype(cudaStreamSynchronize)> wait{runtime, "cudaStreamSynchronize"};

  void* blas = open_library("cublas", CUBLAS_VER_MAJOR);
  Checked<decltype(cublasCreate_v2)> create_blas{blas, "cublasCreate_v2"};
  Checked<decltype(cublasDestroy_v2)> destroy_blas{blas, "cublasDestroy_v2"};
  Checked<decltype(cublasSetStream_v2)> set_stream{blas, "cublasSetStream_v2"};
  Checked<decltype(cublasDaxpy_v2)> daxpy{blas, "cublasDaxpy_v2"};
  Checked<decltype(cublasDdot_v2)> ddot{blas, "cublasDdot_v2"};
  Checked<decltype(cublasDgemv_v2)> dgemv{blas, "cublasDgemv_v2"};
  Checked<decltype(cublasDgemm_v2)> dgemm{blas, "cublasDgemm_v2"};
  Checked<decltype(cublasDtrsm_v2)> dtrsm{blas, "cublasDtrsm_v2"};
  Checked<decltype(cublasZgemm_v2)> zgemm{blas, "cublasZgemm_v2"};

  Checked<decltype(cublasXtCreate)> create_xt{blas, "cublasXtCreate"};
  Checked<decltype(cublasXtDestroy)> destroy_xt{blas, "cublasXtDestroy"};
  Checked<decltype(cublasXtDeviceSelect)> select_xt_devices{blas, "cublasXtDeviceSelect"};
  Checked<decltype(cublasXtSetBlockDim)> set_xt_block{blas, "cublasXtSetBlockDim"};
  Checked<decltype(cublasXtDgemm)> xt_dgemm{blas, "cublasXtDgemm"};

  Owned<double> device_memory(std::size_t count) const;
  Owned<double> host_memory(std::size_t count, unsigned flags = cudaHostAllocDefault) const;
};

}  // namespace bench
