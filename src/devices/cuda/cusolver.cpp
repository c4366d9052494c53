#include "devices/cuda/cusolver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "devices/cuda/libraries.hpp"
#include "devices/cuda/shortage.hpp"
#include "devices/solver.hpp"

namespace outboard::cuda {
namespace {

void* open_library() {
  try {
    return open_solver();
  } catch (const DeviceError& error) {
    throw Declined(Reason::unsupported, error.what());
  }
}

StatedCause cause_in(cusolverStatus_t status) {
  switch (status) {
    case CUSOLVER_STATUS_ALLOC_FAILED: return StatedCause::no_memory;
    case CUSOLVER_STATUS_EXECUTION_FAILED:
    case CUSOLVER_STATUS_INTERNAL_ERROR: return StatedCause::none;
    default: return StatedCause::other;
  }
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
  throw Declined(lacked_memory(cause_in(status)) ? Reason::device_full : Reason::unsupported,
                 fmt::format("cusolverDn{} returned status {}", name, static_cast<int>(status)));
}

}  // namespace outboard::cuda
