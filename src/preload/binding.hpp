// Which BLAS each caller of each exported name belongs to.
#pragma once

#include <atomic>
#include <cstdint>

#include "call/abi.hpp"
#include "preload/elf_object.hpp"
#include "preload/naming.hpp"

namespace outboard::preload {

// Never freed, so that readers need no lock.
struct Binding {
  std::uintptr_t begin;              // of the calling code
  std::atomic<std::uintptr_t> size;  // zero once that code has been unloaded
  std::uint64_t valid_for_loads;     // if not zero, a guess that the next dlopen may overturn
  void* target;                      // null in a process without this function
  const Library* library;
  Binding* next;  // of the same name
};

using BindingList = std::atomic<Binding*>;
[[gnu::visibility(
    "hidden")]] extern std::array<std::array<BindingList, Function::count>, namings.size()>
    bindings;

const Binding& bind(Naming naming, Function function, const void* caller);

[[gnu::always_inline]] inline const Binding& binding_for(Naming naming, Function function,
                                                         const void* caller) {
  const BindingList& list = bindings[static_cast<std::size_t>(naming)][function.index()];
  for (const Binding* binding = list.load(std::memory_order_acquire); binding != nullptr;
       binding = binding->next) {
    if (reinterpret_cast<std::uintptr_t>(caller) - binding->begin <
        binding->size.load(std::memory_order_relaxed)) {
      if (binding->valid_for_loads == 0 || binding->valid_for_loads == load_count())
        return *binding;
      break;
    }
  }
  return bind(naming, function, caller);
}

}  // namespace outboard::preload
