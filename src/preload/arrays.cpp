// The way in for the Python layers.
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

// The LAPACK to beat, given any address in the module that calls it.
extern "C" [[gnu::visibility("default")]] const outboard::Library* outboard_array_library(
    const void* code) {
  return &outboard::preload::lapack_of(code);
}

// True if the device has made the call. Otherwise the caller makes it in its own way, and then
// calls outboard_array_finish.
extern "C" [[gnu::visibility("default")]] bool outboard_array_call(
    const outboard::ArrayCall* arrays, const outboard::Library* library) {
  return outboard::preload::hand_over(*arrays, *library);
}

extern "C" [[gnu::visibility("default")]] void outboard_array_finish() {
  outboard::preload::finish_arrays();
}
