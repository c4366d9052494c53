// Questions for the dynamic loader.
#pragma once

#include <link.h>

#include <cstdint>

namespace outboard::preload {

// The loaded object that holds an address; null for generated code.
link_map* object_at(const void* address);

struct AddressRange {
  std::uintptr_t begin;
  std::uintptr_t end;
};

// The segment that holds an address, or else its page.
AddressRange segment_at(const void* address);

// The definition of `symbol` that code at `caller` would reach if we were not preloaded; null if
// there is none. Never one of our own.
void* original_definition(const char* symbol, const void* caller);

// A handle that keeps the object loaded for good; null for the program itself.
void* keep_loaded(const link_map* object);

// The loader's own dlclose, which ours stands in front of.
int close_handle(void* handle);

}  // namespace outboard::preload
