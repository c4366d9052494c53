// Loads the engine when a call first needs it, and hands calls over.
#pragma once

#include <atomic>
#include <cstdint>

#include "call/abi.hpp"
#include "call/array_call.hpp"

namespace outboard::preload {

// A call with less work than this goes straight to the program's BLAS.
[[gnu::visibility("hidden")]] extern std::atomic<std::uint64_t> threshold;

// True if the engine has computed the call; false if it is still to be forwarded.
bool hand_over(const RawCall& raw, const Library& library, Returned& returned);

// Loads the engine now, so that it can ask for small calls too.
void attach();

// See EngineEntry.
bool hand_over(const ArrayCall& arrays, const Library& library);
void finish_arrays();

}  // namespace outboard::preload
