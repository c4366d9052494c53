// The size below which a call is not worth a thought. The interposer applies it too.
#pragma once

#include <cstdint>

namespace outboard {

// Rows times columns times depth. A tuned BLAS does this much on one core in the time that a GPU
// takes to answer at all.
inline constexpr std::uint64_t smallest_work = std::uint64_t{1} << 21;

constexpr std::uint64_t saturating_product(std::uint64_t rows, std::uint64_t columns,
                                           std::uint64_t depth) {
  std::uint64_t work = 0;
  const bool overflow =
      __builtin_mul_overflow(rows, columns, &work) || __builtin_mul_overflow(work, depth, &work);
  return overflow ? UINT64_MAX - 1 : work;
}

}  // namespace outboard
