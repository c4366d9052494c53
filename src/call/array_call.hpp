// A LAPACK call on arrays of either order and any precision, as the Python layers make it.
// python/outboard/_arrays.py mirrors these structures, and always comes from the same build.
#pragma once

#include <array>
#include <cstdint>

namespace outboard {

struct ArrayView {
  void* data;  // null if the call has no such operand
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t stride;  // elements from one row to the next if `row_major`, or else one column
  std::int32_t precision;
  bool row_major;
};

// The members are those of a LapackCall.
struct ArrayCall {
  std::array<char, 8> name;
  char uplo;  // of `a`, `factor` and sygvd's `b`: 'L', 'U', or zero for all
  double rcond;
  ArrayView a;
  ArrayView b;
  ArrayView factor;
  ArrayView triangle;
  ArrayView solution;
  ArrayView left;
  ArrayView right;
  ArrayView values;
  ArrayView tau;
  ArrayView condition;
  std::int64_t* pivots;
  std::int64_t* count;
};

}  // namespace outboard
