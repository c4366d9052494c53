#include "devices/cuda/libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "devices/cuda/shortage.hpp"
#include "devices/cuda/toolkit.hpp"

namespace outboard::cuda {
namespace {

constexpr const char* driver_file = "libcuda.so.1";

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
  void* library = dlopen(driver_file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw DeviceError(fmt::format("{}; install NVIDIA's driver for the GPU", dlerror()));
  }
  Driver api;
  OUTBOARD_DRIVER_FUNCTIONS(OUTBOARD_LOAD)
  api.check(api.cuInit(0), "starting the NVIDIA driver");
  return api;
}

// As CUDA counts: a thousand times the major version, and ten times the minor. Zero without a
// driver. The driver answers this before it is started.
int driver_version() {
  void* library = dlopen(driver_file, RTLD_NOW | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, "cuDriverGetVersion");
  int version = 0;
  if (function != nullptr) reinterpret_cast<decltype(&cuDriverGetVersion)>(function)(&version);
  return version;
}

// Never destroyed: calls may come from atexit handlers. The first call that succeeds settles it.
const Toolkit& toolkit(const std::string& program = {}) {
  static const auto* const loaded = [&] {
    const int release = driver_version() / 1000;
    return new Toolkit(release == 0 ? latest_release : release, program);
  }();
  return *loaded;
}

// Code from a compiler of a later major release than the driver's does not load.
bool needs_earlier_code() {
  const int version = driver_version();
  return version != 0 && version / 1000 < CUDA_VERSION / 1000;
}

Component describe_kernels() {
  const std::array<std::string, 2> built{OUTBOARD_KERNELS, OUTBOARD_EARLIER_KERNELS};
  const std::string& used = built[needs_earlier_code() ? 1 : 0];
  if (!used.empty()) return {"CUDA kernels: " + used};
  return {fmt::format("CUDA kernels: {}, so LAPACK and sparse products stay on the host; install "
                      "a released package, or build with the driver's toolkit",
                      built[0].empty() ? "Outboard was built without nvcc"
                                       : "they were built for a later driver"),
          false};
}

Blas load_blas() {
  const char* owner = "cuBLAS";
  void* library = toolkit().blas();
  Blas api;
  api.library = library;
  OUTBOARD_BLAS_FUNCTIONS(OUTBOARD_LOAD)
  return api;
}

std::string message_for(const Driver& api, CUresult result, const char* action) {
  const char* text = nullptr;
  api.cuGetErrorString(result, &text);
  return fmt::format("{}: {} (CUDA error {})", action, text == nullptr ? "unknown error" : text,
                     static_cast<int>(result));
}

StatedCause cause_in(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_ALLOC_FAILED: return StatedCause::no_memory;
    case CUBLAS_STATUS_EXECUTION_FAILED:
    case CUBLAS_STATUS_INTERNAL_ERROR: return StatedCause::none;
    default: return StatedCause::other;
  }
}

}  // namespace

void Driver::check(CUresult result, const char* action) const {
  if (result == CUDA_SUCCESS) return;
  const std::string message = message_for(*this, result, action);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw VendorOutOfMemory(message);
  throw DeviceError(message);
}

void Driver::check_kernel(CUresult result, const char* action) const {
  switch (result) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
      throw Declined(Reason::unsupported,
                     message_for(*this, result, action) +
                         "; build Outboard for this GPU, with a toolkit no newer than the driver");
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_UNKNOWN:
      if (lacked_memory(result == CUDA_ERROR_UNKNOWN ? StatedCause::none : StatedCause::no_memory))
        throw VendorOutOfMemory(message_for(*this, result, action));
      [[fallthrough]];
    default: check(result, action);
  }
}

void Blas::check(cublasStatus_t status, const char* action) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message = fmt::format("cuBLAS, {}: {}", action, cublasGetStatusString(status));
  if (lacked_memory(cause_in(status))) throw VendorOutOfMemory(message);
  throw DeviceError(message);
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

void* open_solver() {
  return toolkit().open_solver();
}

const void* code_for_driver(const void* own, const void* earlier) {
  return needs_earlier_code() ? earlier : own;
}

std::vector<Component> describe_libraries(const std::string& program) {
  std::vector<Component> components;
  try {
    components = toolkit(program).describe();
  } catch (const DeviceError& error) {
    components = {{fmt::format("cuBLAS: {}", error.what()), false}};
  }
  const int version = driver_version();
  components.insert(components.begin(),
                    version == 0
                        ? Component{fmt::format("NVIDIA driver: no {}", driver_file), false}
                        : Component{fmt::format("NVIDIA driver: for CUDA {}.{}", version / 1000,
                                                version % 1000 / 10)});
  components.push_back(describe_kernels());
  return components;
}

}  // namespace outboard::cuda
