// The arrays of a LAPACK call, in the program's memory.
#pragma once

#include <cstring>

#include "call/abi.hpp"
#include "call/matrix.hpp"

namespace outboard {

// A matrix or, with one column, a vector. False if the call has no such operand. Its precision may
// differ from the call's.
struct Operand {
  Matrix stored{};
  Part stored_part = Part::all;
  bool transposed = false;  // as a row-major array is
  bool conjugated = false;

  explicit operator bool() const { return stored.data != nullptr; }
  std::int64_t rows() const { return transposed ? stored.columns : stored.rows; }
  std::int64_t columns() const { return transposed ? stored.rows : stored.columns; }

  Part part() const {
    if (!transposed || stored_part == Part::all) return stored_part;
    return stored_part == Part::lower ? Part::upper : Part::lower;
  }

  Operand transpose() const { return {stored, stored_part, !transposed, conjugated}; }
  Operand adjoint() const { return {stored, stored_part, !transposed, !conjugated}; }
  // Either triangle of a Hermitian matrix, or either Cholesky factor, as the lower one.
  Operand as_lower() const { return part() == Part::upper ? adjoint() : *this; }

  Operand block(Range block_rows, Range block_columns) const {
    return {transposed ? stored.block(block_columns, block_rows)
                       : stored.block(block_rows, block_columns),
            stored_part, transposed, conjugated};
  }
};

// An array of the library's integers. False if the call has none.
struct Integers {
  void* data = nullptr;
  IntegerWidth width = IntegerWidth::wide;

  explicit operator bool() const { return data != nullptr; }
  std::int64_t get(std::int64_t index) const { return read_size(at(index), width); }
  void set(std::int64_t index, std::int64_t value) const {
    std::memcpy(at(index), &value, integer_bytes(width));
  }

 private:
  std::byte* at(std::int64_t index) const {
    return static_cast<std::byte*>(data) + index * integer_bytes(width);
  }
};

}  // namespace outboard
