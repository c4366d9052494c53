// What the interposer sees of the engine, which it loads on demand.
#pragma once

#include <atomic>
#include <cstdint>

#include "call/abi.hpp"
#include "call/array_call.hpp"

namespace outboard {

inline constexpr const char* engine_file = "liboutboard.so";
inline constexpr const char* preload_file = "liboutboard_preload.so";
// A function that every interposer exports. It attaches that interposer to the engine.
inline constexpr const char* interposer_mark = "outboard_interposer_attach";

struct EngineEntry {
  // Computes the call and returns true; or returns false, and the interposer forwards it. Invalid
  // calls come back that way, since an error handler may throw or jump past the engine's frames.
  // While `hide_calls` is true, the interposer forwards this thread's calls unseen.
  bool (*serve)(const RawCall& raw, const Library& library, Returned& returned, bool& hide_calls);
  // False if the caller is to make the call in its own way, through `library`. Then `hide_calls`
  // may stay true, and the call is timed, until this thread calls `finish_arrays`.
  bool (*serve_arrays)(const ArrayCall& arrays, const Library& library, bool& hide_calls);
  void (*finish_arrays)(bool& hide_calls);
};

}  // namespace outboard

// From here on the engine keeps `threshold` at the least work for which it wants to see a call.
extern "C" [[gnu::visibility("default")]] const outboard::EngineEntry* outboard_engine_attach(
    std::atomic<std::uint64_t>* threshold);
