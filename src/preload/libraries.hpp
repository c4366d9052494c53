// The BLAS libraries that have served a call.
#pragma once

#include <array>
#include <atomic>

#include "call/abi.hpp"
#include "preload/elf_object.hpp"
#include "preload/naming.hpp"

namespace outboard::preload {

std::array<char, 64> symbol_name(Naming naming, const char* function);

// The object's functions under one naming; none if `object` is false. Valid for good.
const Library& library_of(const ElfObject& object, Naming naming);

// With us in between, the loader does not know who uses these libraries, and might unload one.
void keep_libraries_loaded();

// Adds to a list that is read without a lock. Two threads may add the same thing, harmlessly.
template <typename Node>
Node& push(std::atomic<Node*>& list, Node* node) {
  node->next = list;
  while (!list.compare_exchange_weak(node->next, node)) {
  }
  return *node;
}

}  // namespace outboard::preload
