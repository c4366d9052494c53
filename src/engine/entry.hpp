// What the interposer sees of the engine, which it loads on demand.
#pragma once

#include <atomic>
#include <cstdint>

#include "call/abi.hpp"

namespace outboard {

inline constexpr const char* engine_file = "liboutboard_engine.so";
inline constexpr const char* preload_file = "liboutboard_preload.so";

struct EngineEntry {
  // Computes the call and returns true; or returns false, and the interposer forwards it. Invalid
  // calls come back that way, since an error handler may throw or jump past the engine's frames.
  bool (*serve)(const RawCall& raw, const Library& library);
};

}  // namespace outboard

// From here on the engine keeps `threshold` at the least work for which it wants to see a call.
extern "C" [[gnu::visibility("default")]] const outboard::EngineEntry* outboard_engine_attach(
    std::atomic<std::uint64_t>* threshold);
