#include "call/matrix.hpp"

#include <functional>

namespace outboard {

bool may_overlap(const Matrix& first, const Matrix& second) {
  if (first.empty() || second.empty()) return false;
  const bool ordered = std::less<>{}(first.data, second.data);
  const Matrix& low = ordered ? first : second;
  const Matrix& high = ordered ? second : first;
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(high.data) -
                                                  reinterpret_cast<std::uintptr_t>(low.data));
  if (distance >= low.extent_bytes()) return false;
  if (low.stride != high.stride) return true;
  // Every column of `high` starts this far into a column of `low`, and may run into the next.
  const std::int64_t offset = distance % low.stride_bytes();
  return offset < low.column_bytes() || offset + high.column_bytes() > low.stride_bytes();
}

}  // namespace outboard
