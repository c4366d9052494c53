// How much a call has to do, from arguments that have not been validated.
#pragma once

#include <algorithm>

#include "call/abi.hpp"
#include "plan/threshold.hpp"

namespace outboard {

// Rows times columns times depth.
template <Routine routine, Convention convention>
[[gnu::always_inline]] inline std::uint64_t work_of(const RawCall& raw, IntegerWidth width) {
  if constexpr (!has_device_form(routine)) {
    return 0;
  } else if constexpr (routine == Routine::gemm_batch) {
    // That of the first product, whose sizes begin their arrays.
    const bool any = read_size(raw.arguments[position_of(routine, Argument::groups)], width) > 0;
    return any ? work_of<Routine::gemm, convention>(raw, width) : 0;
  } else {
    const auto size = [&]<Argument argument>() -> std::uint64_t {
      constexpr int position =
          position_of(routine, takes(routine, argument) ? argument : Argument::n);
      return read_size(raw.arguments[position], width);
    };
    const std::uint64_t rows = size.template operator()<Argument::m>();
    const std::uint64_t columns = size.template operator()<Argument::n>();
    std::uint64_t depth = std::min(rows, columns);
    if constexpr (takes(routine, Argument::k)) {
      depth = size.template operator()<Argument::k>();
    } else if constexpr (takes(routine, Argument::nrhs)) {
      constexpr bool only_solves =
          routine == Routine::getrs || routine == Routine::potrs || routine == Routine::trtrs;
      depth = std::max(size.template operator()<Argument::nrhs>(), only_solves ? 0 : depth);
    } else if constexpr (takes(routine, Argument::norm) || routine == Routine::pocon) {
      depth = 8;  // a pass over the matrix, on one thread and without vectors
    } else if constexpr (takes(routine, Argument::side)) {
      const void* side = raw.arguments[position_of(routine, Argument::side)];
      const bool left = convention == Convention::cblas
                            ? *static_cast<const int*>(side) == cblas_left
                            : (*static_cast<const char*>(side) | 0x20) == 'l';
      depth = left ? rows : columns;
    }
    return saturating_product(rows, columns, depth);
  }
}

}  // namespace outboard
