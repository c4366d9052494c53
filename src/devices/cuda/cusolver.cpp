#include "devices/cuda/cusolver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "devices/cuda/libraries.hpp"
#include "devices/solver.hpp"

namespace outboard::cuda {
namespace {

// It must be the one that goes with our cuBLAS, and so is sought beside that first.
void* open_library() {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(blas().cublasCreate), &found);
  const std::filesystem::path cublas = found.dli_fname;
  const std::string name = cublas.filename().string().starts_with("libcublas.so.12")
                               ? "libcusolver.so.11"
                               : "libcusolver.so.12";
  if (void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_NOLOAD)) return library;
  for (const std::filesystem::path& path :
       {cublas.parent_path() / name, std::filesystem::path(name)}) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw Declined(
      Reason::unsupported,
      fmt::format("{}; LAPACK needs cuSOLVER, beside cuBLAS or in LD_LIBRARY_PATH", dlerror()));
}

}  // namespace

Cusolver::Cusolver(cudaStream_t stream) : library_(open_library()) {
  check(reinterpret_cast<decltype(&cusolverDnCreate)>(find("Create"))(&handle_), "Create");
  check(reinterpret_cast<decltype(&cusolverDnCreateParams)>(find("CreateParams"))(&parameters_),
        "CreateParams");
  call<decltype(cusolverDnSetStream)>("SetStream", stream);
}

Cusolver::~Cusolver() {
  reinterpret_cast<decltype(&cusolverDnDestroyParams)>(find("DestroyParams"))(parameters_);
  reinterpret_cast<decltype(&cusolverDnDestroy)>(find("Destroy"))(handle_);
}

void* Cusolver::find(const std::string& name) const {
  if (void* function = dlsym(library_, ("cusolverDn" + name).c_str())) return function;
  throw Declined(Reason::unsupported, fmt::format("{}; install a later cuSOLVER", dlerror()));
}

// A fault of the GPU itself shows in the next call to the driver.
void Cusolver::check(cusolverStatus_t status, const std::string& name) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Declined(status == CUSOLVER_STATUS_ALLOC_FAILED ? Reason::device_full : Reason::unsupported,
                 fmt::format("cusolverDn{} returned status {}", name, static_cast<int>(status)));
}

}  // namespace outboard::cuda
