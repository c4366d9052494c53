#pragma once

#include "devices/cuda/libraries.hpp"
#include "devices/solver.hpp"

namespace outboard::cuda {

// Launches the kernels of kernels.cu on one stream. The context must be current throughout its
// life.
class Kernels {
 public:
  // Throws Declined if the driver cannot load them.
  explicit Kernels(CUstream stream);
  ~Kernels();
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;

  void copy(const Matrix& to, const Matrix& from, const Change& change) const;
  void fill(const Matrix& matrix, Region region, double value) const;
  // Raises the double at `result`, which must not be negative. It becomes NaN if any element is.
  void largest(const Matrix& matrix, std::byte* result) const;
  // Adds to `sums`.
  void pivot_terms(const Matrix& sums, const Matrix& factors) const;

 private:
  template <typename... Arguments>
  void launch(const char* name, const Matrix& covered, Arguments... arguments) const;

  CUstream stream_;
  CUmodule module_ = nullptr;
};

}  // namespace outboard::cuda
