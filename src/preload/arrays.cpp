// The way in for the NumPy layer.
#include <atomic>

#include "preload/engine_link.hpp"
#include "preload/libraries.hpp"
#include "preload/lookup.hpp"

namespace outboard::preload {
namespace {

// A module that uses a rare naming may have the common one in its scope too.
const Library& lapack_of(const void* code) {
  for (const Naming naming :
       {Naming::scipy_fortran_64, Naming::scipy_fortran, Naming::fortran_64, Naming::fortran}) {
    const Providers providers = find_providers(symbol_name(naming, "dgesv").data(), code);
    if (!providers.guessed) return library_of(providers.objects[0], naming);
  }
  return library_of({}, Naming::fortran);
}

}  // namespace
}  // namespace outboard::preload

// True if the device has made the call. `numpy_code` is any address in NumPy's LAPACK module, whose
// library is the one to beat.
extern "C" [[gnu::visibility("default")]] bool outboard_array_call(
    const outboard::ArrayCall* arrays, const void* numpy_code) {
  static std::atomic<const outboard::Library*> library;
  if (library == nullptr) library = &outboard::preload::lapack_of(numpy_code);
  return outboard::preload::hand_over(*arrays, *library);
}
