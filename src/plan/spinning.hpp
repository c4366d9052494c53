#pragma once

namespace outboard {

// Longer than a host BLAS's threads spin after its call. OpenBLAS's do so for 2^28 cycles, which is
// 0.13 s at 2 GHz.
inline constexpr double spinning_seconds = 0.16;

}  // namespace outboard
