#include "devices/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <vector>

#include "devices/device.hpp"

namespace outboard::cuda {
namespace {

void* find_in(void* library, const char* symbol, const char* owner) {
  void* address = dlsym(library, symbol);
  if (address != nullptr) return address;
  throw DeviceError(fmt::format("{} lacks {}; install one for CUDA 12 or later", owner, symbol));
}

#define OUTBOARD_TEXT(function) #function
#define OUTBOARD_LOAD(function) \
  api.function =                \
      reinterpret_cast<decltype(api.function)>(find_in(library, OUTBOARD_TEXT(function), owner));

Driver load_driver() {
  const char* owner = "the NVIDIA driver";
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw DeviceError(fmt::format("{}; install NVIDIA's driver for the GPU", dlerror()));
  }
  Driver api;
  OUTBOARD_DRIVER_FUNCTIONS(OUTBOARD_LOAD)
  api.check(api.cuInit(0), "starting the NVIDIA driver");
  return api;
}

void* open_blas() {
  // A driver runs the cuBLAS of its own CUDA release, and older ones.
  int version = 0;
  driver().check(driver().cuDriverGetVersion(&version), "asking the driver's version");
  std::vector<std::string> names{"libcublas.so.12"};
  if (version >= 13000) names.insert(names.begin(), "libcublas.so.13");
  for (const std::string& name : names) {
    if (void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD)) return library;
  }
  std::vector<std::string> folders{""};
  const char* home = std::getenv("CUDA_HOME");
  for (const char* root : {home, OUTBOARD_CUDA_ROOT, "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    folders.insert(folders.end(), {fmt::format("{}/lib64/", root), fmt::format("{}/lib/", root)});
  }
  for (const std::string& name : names) {
    for (const std::string& folder : folders) {
      if (void* library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    }
  }
  throw DeviceError(fmt::format(
      "cannot load {}; install cuBLAS, or add its folder to LD_LIBRARY_PATH or set CUDA_HOME",
      fmt::join(names, " or ")));
}

Blas load_blas() {
  const char* owner = "cuBLAS";
  void* library = open_blas();
  Blas api;
  api.library = library;
  OUTBOARD_BLAS_FUNCTIONS(OUTBOARD_LOAD)
  return api;
}

}  // namespace

void Driver::check(CUresult result, const char* action) const {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  throw DeviceError(fmt::format("{}: {} (CUDA error {})", action,
                                text == nullptr ? "unknown error" : text,
                                static_cast<int>(result)));
}

void Blas::check(cublasStatus_t status, const char* action) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw DeviceError(fmt::format("cuBLAS, {}: {}", action, cublasGetStatusString(status)));
}

void* Blas::find(const std::string& symbol) const {
  return find_in(library, symbol.c_str(), "cuBLAS");
}

const Driver& driver() {
  static const Driver api = load_driver();
  return api;
}

const Blas& blas() {
  static const Blas api = load_blas();
  return api;
}

}  // namespace outboard::cuda
