#include "host/host_blas.hpp"

#include <dlfcn.h>

#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "call/arguments.hpp"
#include "host/plain_kernels.hpp"

namespace outboard {
namespace {

template <typename Parameter>
Parameter by_value(const void* address) {
  if constexpr (std::is_pointer_v<Parameter>) {
    return address;
  } else {
    Parameter value{};
    std::memcpy(&value, address, sizeof value);
    return value;
  }
}

template <std::size_t index>
Returned forward_function(const Library& library, const RawCall& raw) {
  static constexpr Function function = Function::at(index);
  void* target = library[function];
  return [&]<std::size_t... position>(std::index_sequence<position...>) {
    if constexpr (!is_lapack(function.routine)) {
      if (library.convention == Convention::cblas) {
        return call_function(
            target, raw.order,
            by_value<CblasParameter<function.routine, function.precision, position>>(
                raw.arguments[position])...);
      }
    }
    return call_fortran(target, raw.arguments[position]...);
  }
  (std::make_index_sequence<row_of(function.routine).arguments.size()>{});
}

template <std::size_t... index>
constexpr auto all_forwarders(std::index_sequence<index...> /*unused*/) {
  return std::array{&forward_function<index>...};
}

}  // namespace

Returned forward(const Library& library, const RawCall& raw) {
  static constexpr auto forwarders = all_forwarders(std::make_index_sequence<Function::count>{});
  return forwarders[raw.function.index()](library, raw);
}

void compute_on_host(const Library& library, const Call& call) {
  if (library[call.function()] == nullptr) return compute_plainly(call);
  forward(library, EncodedCall(call, library.convention).raw());
}

void compute_on_host(const Library& library, const Call& call, const Tile& tile) {
  for (const Call& piece : calls_for(call, tile)) compute_on_host(library, piece);
}

std::optional<SystemBlas> load_system_blas(const std::string& name) {
  using Names = std::vector<std::string>;
  for (const std::string& candidate :
       name.empty() ? Names{"libblas.so.3", "libopenblas.so.0", "libmkl_rt.so"} : Names{name}) {
    void* handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    Dl_info info{};
    if (handle == nullptr || dladdr(dlsym(handle, "dgemm_"), &info) == 0) continue;
    SystemBlas blas{std::filesystem::weakly_canonical(info.dli_fname), {}};
    for (const Function function : blas_functions) {
      const std::string symbol = std::string(function.name().data()) + '_';
      blas.library.functions[function.index()] = dlsym(handle, symbol.c_str());
    }
    return blas;
  }
  return std::nullopt;
}

}  // namespace outboard
