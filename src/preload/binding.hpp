// Which BLAS each caller of each exported name belongs to.
#pragma once

#include <atomic>
#include <cstdint>

#include "call/abi.hpp"
#include "preload/naming.hpp"

namespace outboard::preload {

// Never freed, so that readers need no lock.
struct Binding {
  std::uintptr_t begin;              // of the calling code
  std::atomic<std::uintptr_t> size;  // zero once that code has been unloaded
  std::uint64_t valid_for_loads;     // if not zero, a guess that the next dlopen may overturn
  const Library* library;            // lacks the function in a process without it
  bool from_lapack;
  Binding* next;  // of the same name
};

using BindingList = std::atomic<Binding*>;
[[gnu::visibility(
    "hidden")]] extern std::array<std::array<BindingList, Function::count>, namings.size()>
    bindings;

// The latest binding for the caller, or null.
[[gnu::always_inline]] inline const Binding* find_binding(Naming naming, Function function,
                                                          const void* caller) {
  const BindingList& list = bindings[static_cast<std::size_t>(naming)][function.index()];
  const Binding* binding = list.load(std::memory_order_acquire);
  while (binding != nullptr && reinterpret_cast<std::uintptr_t>(caller) - binding->begin >=
                                   binding->size.load(std::memory_order_relaxed)) {
    binding = binding->next;
  }
  return binding;
}

// The caller's binding, made now if it has none that still holds.
const Binding& bind(Naming naming, Function function, const void* caller);

// Has every caller of the name bound anew at its next call.
void forget_bindings(Naming naming, Function function);

}  // namespace outboard::preload
