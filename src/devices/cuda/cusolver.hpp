// NVIDIA's cuSOLVER, loaded on first use.
#pragma once

#include <cusolverDn.h>

#include <string>

namespace outboard::cuda {

// A handle on one stream. The context must be current throughout its life. Throws Declined when
// the library is absent, lacks a function or refuses a call.
class Cusolver {
 public:
  explicit Cusolver(cudaStream_t stream);
  ~Cusolver();
  Cusolver(const Cusolver&) = delete;
  Cusolver& operator=(const Cusolver&) = delete;

  cusolverDnParams_t parameters() const { return parameters_; }

  // Calls a function with the handle before these arguments. `Declared` is its type.
  template <typename Declared, typename... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    check(reinterpret_cast<Declared*>(find(name))(handle_, arguments...), name);
  }

 private:
  void* find(const std::string& name) const;
  static void check(cusolverStatus_t status, const std::string& name);

  void* library_;
  cusolverDnHandle_t handle_ = nullptr;
  cusolverDnParams_t parameters_ = nullptr;
};

}  // namespace outboard::cuda
