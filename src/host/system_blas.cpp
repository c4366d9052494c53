#include "host/system_blas.hpp"

#include <dlfcn.h>

#include <cstring>
#include <filesystem>
#include <vector>

#include "call/matrix.hpp"
#include "host/open_lapack.hpp"
#include "host/own_vectors.hpp"

namespace outboard {
namespace {

void* find_function(void* handle, const std::string& prefix, Function function,
                    const char* suffix) {
  return dlsym(handle, (prefix + function.name().data() + suffix).c_str());
}

Library library_in(void* handle) {
  Library library;
  for (const Function function : all_functions) {
    library.functions[function.index()] = find_function(handle, "", function, "_");
  }
  dlerror();  // a failed look-up of ours is not the program's
  return library;
}

}  // namespace

void SystemBlas::call_on_vectors(const RawCall& raw, std::byte* result) const {
  using enum Routine;
  const auto [routine, precision] = raw.function;
  void* function = library[raw.function];
  const auto store = [&](auto value) { std::memcpy(result, &value, sizeof value); };
  if (compute_without_blas(raw, result)) return;
  if (void* with_address = complex_dots[raw.function]) {
    const auto size = [&](int position) {
      return read_size(raw.arguments[position], IntegerWidth::wide);
    };
    call_function(with_address, size(0), raw.arguments[1], size(2), raw.arguments[3], size(4),
                  result);
  } else if (routine == iamax) {
    store(std::int64_t{call_raw<std::int32_t>(function, raw)});
  } else if (routine >= dot && routine <= asum) {
    const Precision type = routine >= nrm2 ? real_part(precision) : precision;
    with_element_type(type, [&]<typename T>(T) { store(call_raw<T>(function, raw)); });
  } else {
    call_raw<void>(function, raw);
  }
}

std::optional<SystemBlas> load_system_blas(const std::string& name) {
  using Names = std::vector<std::string>;
  for (const std::string& candidate :
       name.empty() ? Names{"libblas.so.3", "libopenblas.so.0", "libmkl_rt.so"} : Names{name}) {
    void* handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    Dl_info info{};
    if (handle == nullptr || dladdr(dlsym(handle, "dgemm_"), &info) == 0) continue;
    Library dots{Convention::cblas};
    for (const Function function : functions_between(Routine::dotu, Routine::dsdot)) {
      dots.functions[function.index()] = find_function(handle, "cblas_", function, "_sub");
    }
    return SystemBlas{std::filesystem::weakly_canonical(info.dli_fname), library_in(handle), dots};
  }
  return std::nullopt;
}

std::optional<Library> load_system_lapack() {
  if (void* handle = open_system_lapack()) return library_in(handle);
  return std::nullopt;
}

}  // namespace outboard
