// LAPACKE's functions, made of the interposer's Fortran ones. So they are offloaded as those are,
// and otherwise reach the program's own LAPACK, whichever width its integers have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace outboard::mkl_ao {

struct LapackeResult {
  std::int64_t info = 0;
  double norm = 0;  // or a negative info
};

// `index` is a Function's, and `routine` its Fortran form. `given` has the address of each of its
// Parameters but a result, and then of gesvd's superb.
LapackeResult call_lapacke(std::size_t index, void (*routine)(), int layout,
                           std::initializer_list<const void*> given);

}  // namespace outboard::mkl_ao
