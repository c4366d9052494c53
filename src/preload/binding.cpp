#include "preload/binding.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "preload/loader.hpp"

namespace outboard::preload {

std::array<std::array<BindingList, Function::count>, namings.size()> bindings;

namespace {

struct KnownLibrary {
  const link_map* object;
  Naming naming;
  Library library;
  KnownLibrary* next;
};

std::atomic<KnownLibrary*> known_libraries;

template <typename Node>
void* room_for() {
  void* memory = std::malloc(sizeof(Node));
  if (memory != nullptr) return memory;
  std::fputs("outboard: out of memory\n", stderr);
  std::abort();
}

// Two threads may add the same thing at once, which does no harm.
template <typename Node>
Node& push(std::atomic<Node*>& list, Node* node) {
  node->next = list;
  while (!list.compare_exchange_weak(node->next, node)) {
  }
  return *node;
}

std::array<char, 64> symbol_name(Naming naming, const char* function) {
  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "%s%s%s", row_of(naming).prefix, function,
                row_of(naming).suffix);
  return name;
}

// The low half of this length is 3, and the whole is negative. So a library with 32-bit integers
// finds the largest of three numbers, and one with 64-bit integers returns 0 at once.
IntegerWidth probe_width(void* isamax, Convention convention) {
  constexpr std::int64_t length = -(std::int64_t{1} << 32) + 3;
  constexpr std::int64_t increment = 1;
  constexpr std::array<float, 3> values{1, 2, 3};
  using Fortran = std::int32_t (*)(const void*, const float*, const void*);
  using Cblas = std::int32_t (*)(std::int64_t, const float*, std::int64_t);
  const bool fortran = convention == Convention::fortran;
  const std::int32_t index =
      fortran ? reinterpret_cast<Fortran>(isamax)(&length, values.data(), &increment)
              : reinterpret_cast<Cblas>(isamax)(length, values.data(), increment);
  if (index == (fortran ? 3 : 2)) return IntegerWidth::narrow;
  return index == 0 ? IntegerWidth::wide : IntegerWidth::unknown;
}

Library describe(const link_map* object, Naming naming) {
  const NamingRow& row = row_of(naming);
  Library library{row.convention, row.width};
  if (object == nullptr) {
    // With no library to ask, a plain name has its usual meaning.
    if (row.width == IntegerWidth::unknown) library.width = IntegerWidth::narrow;
    return library;
  }
  void* handle = keep_loaded(object);
  // A function of a dependency might have the other width.
  const auto find = [&](const char* function) -> void* {
    void* address =
        handle == nullptr ? nullptr : dlsym(handle, symbol_name(naming, function).data());
    return object_at(address) == object ? address : nullptr;
  };
  for (std::size_t index = 0; index < Function::count; ++index) {
    const Function function = Function::at(index);
    if (function.exists()) library.functions[index] = find(function.name().data());
  }
  void* isamax = row.width == IntegerWidth::unknown ? find("isamax") : nullptr;
  if (isamax != nullptr) library.width = probe_width(isamax, row.convention);
  return library;
}

const Library& library_of(const link_map* object, Naming naming) {
  for (const KnownLibrary* known = known_libraries; known != nullptr; known = known->next) {
    if (known->object == object && known->naming == naming) return known->library;
  }
  return push(known_libraries, new (room_for<KnownLibrary>())
                                   KnownLibrary{object, naming, describe(object, naming), nullptr})
      .library;
}

// Other code, with another BLAS, may be loaded at the same addresses later.
void forget_unloaded_callers() {
  for (const auto& lists : bindings) {
    for (const BindingList& list : lists) {
      for (Binding* binding = list; binding != nullptr; binding = binding->next) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* code = reinterpret_cast<const void*>(binding->begin);
        if (binding->size != 0 && object_at(code) != binding->object) binding->size = 0;
      }
    }
  }
}

}  // namespace

const Binding& bind(Naming naming, Function function, const void* caller) {
  const int saved_errno = errno;
  void* target = original_definition(symbol_name(naming, function.name().data()).data(), caller);
  const Library& library = library_of(object_at(target), naming);
  const AddressRange code = segment_at(caller);
  dlerror();  // our failed look-ups are not the program's
  errno = saved_errno;
  return push(bindings[static_cast<std::size_t>(naming)][function.index()],
              new (room_for<Binding>()) Binding{code.begin, code.end - code.begin,
                                                object_at(caller), target, &library, nullptr});
}

}  // namespace outboard::preload

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  const int result = outboard::preload::close_handle(handle);
  outboard::preload::forget_unloaded_callers();
  return result;
}
