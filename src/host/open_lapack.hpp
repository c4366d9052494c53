#pragma once

#include <dlfcn.h>

#include <initializer_list>

#include "call/lapack_width.hpp"

namespace outboard {

// The handle of the system's LAPACK, or null. One with 64-bit integers is passed over: it would
// misread our sizes, and write past the end of the pivots.
inline void* open_system_lapack() {
  for (const char* candidate : {"liblapack.so.3", "libopenblas.so.0", "libmkl_rt.so"}) {
    void* handle = dlopen(candidate, RTLD_NOW | RTLD_LOCAL);
    void* ilaver = handle == nullptr ? nullptr : dlsym(handle, "ilaver_");
    if (ilaver != nullptr && has_narrow_integers(ilaver)) return handle;
  }
  return nullptr;
}

}  // namespace outboard
