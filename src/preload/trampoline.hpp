// Reaches Julia, whose calls go through libblastrampoline. That library fills its table by dlsym,
// and is opened with RTLD_DEEPBIND, so a preload affects neither.
#pragma once

#include "call/abi.hpp"
#include "preload/elf_object.hpp"
#include "preload/naming.hpp"

namespace outboard::preload {

bool is_trampoline(const ElfObject& object);

// The library that the trampoline meant to call, if it calls us under this name instead; or null.
const Library* behind_trampoline(Naming naming, Function function);

}  // namespace outboard::preload
