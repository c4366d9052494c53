// What the loader would have bound a caller to, if we were not preloaded.
#pragma once

#include <array>
#include <cstddef>

#include "preload/elf_object.hpp"

namespace outboard::preload {

// The objects that define a symbol, the likeliest first. Never an interposer.
struct Providers {
  std::array<ElfObject, 8> objects{};
  std::size_t count = 0;
  // The caller's scope has no definition: it reached us by a pointer, or is not the real caller,
  // which jumped here in place of a call. Otherwise there is just one provider.
  bool guessed = true;
};

Providers find_providers(const char* symbol, const void* caller);

// Stops the program if there is none.
void* allocate(std::size_t bytes);

}  // namespace outboard::preload
