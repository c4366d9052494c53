#include "preload/binding.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <new>

#include "preload/libraries.hpp"
#include "preload/lookup.hpp"
#include "preload/trampoline.hpp"

namespace outboard::preload {

std::array<std::array<BindingList, Function::count>, namings.size()> bindings;

namespace {

// A program that looked for a BLAS and found our names would otherwise have loaded one itself.
Providers providers_or_systems(Naming naming, Function function, const void* caller) {
  const auto symbol = symbol_name(naming, function.name().data());
  const Providers providers = find_providers(symbol.data(), caller);
  if (providers.count == 0 && function.routine == Routine::gemm_batch) {
    return providers_or_systems(naming, {Routine::gemm, function.precision}, caller);
  }
  if (providers.count > 0 || row_of(naming).width != IntegerWidth::unknown) return providers;
  const char* file = is_lapack(function.routine) ? "liblapack.so.3" : "libblas.so.3";
  if (dlopen(file, RTLD_LAZY | RTLD_LOCAL) == nullptr) dlerror();
  return find_providers(symbol.data(), caller);
}

// A library with 32-bit integers reads either kind of caller correctly, for sizes below 2^31.
const Library& safest(const Providers& providers, Naming naming) {
  for (std::size_t index = 0; index < providers.count; ++index) {
    const Library& library = library_of(providers.objects[index], naming);
    if (library.width == IntegerWidth::narrow) return library;
  }
  return library_of(providers.objects[0], naming);
}

// Other code, with another BLAS, may be loaded at the same addresses later.
void forget_unloaded_callers() {
  for (const auto& lists : bindings) {
    for (const BindingList& list : lists) {
      for (Binding* binding = list; binding != nullptr; binding = binding->next) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* code = reinterpret_cast<const void*>(binding->begin);
        if (binding->size != 0 && object_at(code).begin() != binding->begin) binding->size = 0;
      }
    }
  }
}

}  // namespace

const Binding& bind(Naming naming, Function function, const void* caller) {
  const Binding* known = find_binding(naming, function, caller);
  if (known != nullptr && known->valid_for_loads == 0) return *known;
  const std::uint64_t loads = load_count();
  if (known != nullptr && known->valid_for_loads == loads) return *known;

  const int saved_errno = errno;
  const Providers providers = providers_or_systems(naming, function, caller);
  // The trampoline would come straight back, and what jumped here through it has no BLAS in scope.
  const Library* backend = providers.guessed || is_trampoline(providers.objects[0])
                               ? behind_trampoline(naming, function)
                               : nullptr;
  const Library& library = backend != nullptr ? *backend : safest(providers, naming);
  const bool width_in_doubt =
      row_of(naming).width == IntegerWidth::unknown && library.width != IntegerWidth::narrow;
  const bool provisional = library[function] == nullptr || (providers.guessed && width_in_doubt);
  errno = saved_errno;

  // Generated code belongs to no object, and is told apart by its page.
  constexpr std::uintptr_t page = 4096;
  const ElfObject code = object_at(caller);
  const std::uintptr_t begin =
      code ? code.begin() : reinterpret_cast<std::uintptr_t>(caller) / page * page;
  const bool from_lapack = code && code.find(symbol_name(naming, "ilaver").data()) != nullptr;
  return push(bindings[static_cast<std::size_t>(naming)][function.index()],
              new (allocate(sizeof(Binding)))
                  Binding{begin, code ? code.end() - begin : page, provisional ? loads : 0,
                          &library, from_lapack, nullptr});
}

void forget_bindings(Naming naming, Function function) {
  const BindingList& list = bindings[static_cast<std::size_t>(naming)][function.index()];
  for (Binding* binding = list; binding != nullptr; binding = binding->next) binding->size = 0;
}

}  // namespace outboard::preload

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  outboard::preload::keep_libraries_loaded();
  const int result = reinterpret_cast<int (*)(void*)>(dlsym(RTLD_NEXT, "dlclose"))(handle);
  outboard::preload::forget_unloaded_callers();
  return result;
}
