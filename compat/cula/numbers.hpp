// CULA's complex numbers as Outboard's, which have the same layout.
#pragma once

#include <complex>

#include "exports.hpp"

namespace outboard::cula {

inline std::complex<float> standard(culaFloatComplex number) {
  return {number.x, number.y};
}

inline std::complex<double> standard(culaDoubleComplex number) {
  return {number.x, number.y};
}

inline std::complex<float>* standard(culaFloatComplex* array) {
  return reinterpret_cast<std::complex<float>*>(array);
}

inline std::complex<double>* standard(culaDoubleComplex* array) {
  return reinterpret_cast<std::complex<double>*>(array);
}

}  // namespace outboard::cula
