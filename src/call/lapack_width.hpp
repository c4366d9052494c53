#pragma once

#include <array>
#include <cstdint>

namespace outboard {

// Whether a LAPACK's integers have 32 bits, given its ilaver. That writes three small numbers, so
// the high half of each stays as it was.
inline bool has_narrow_integers(void* ilaver) {
  using Ilaver = void (*)(std::int64_t*, std::int64_t*, std::int64_t*);
  std::array<std::int64_t, 3> version{-1, -1, -1};
  reinterpret_cast<Ilaver>(ilaver)(version.data(), &version[1], &version[2]);
  return version[0] < 0;
}

}  // namespace outboard
