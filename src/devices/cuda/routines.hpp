#pragma once

#include <array>

#include "call/call.hpp"
#include "devices/cuda/libraries.hpp"

namespace outboard::cuda {

cublasOperation_t operation(Transpose transpose);

// NVIDIA's libraries keep full precision unless a variable overrides that. Its name, or null.
const char* precision_override();

// A cuBLAS handle on one stream. The context must be current throughout its life.
class Routines {
 public:
  explicit Routines(CUstream stream);
  ~Routines();
  Routines(const Routines&) = delete;
  Routines& operator=(const Routines&) = delete;

  void launch(const Call& call);

 private:
  CUstream stream_;
  cublasHandle_t handle_ = nullptr;
  std::array<void*, Function::count> functions_{};
};

}  // namespace outboard::cuda
