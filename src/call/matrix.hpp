#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>

#include "call/routines.hpp"

namespace outboard {

// The half-open interval [begin, end) of rows or columns.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Range&) const = default;
};

// Which elements of a matrix count. In one that is not square, the diagonal of `lower` starts at
// the top left corner and that of `upper` ends at the bottom right.
enum class Part : std::uint8_t { all, lower, upper };

// A column-major view of memory that someone else owns, on the host or on a device.
struct Matrix {
  std::byte* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 1;  // elements from one column to the next
  Precision precision = Precision::d;
  bool resident = false;  // an operand that the program itself keeps on the device

  bool empty() const { return rows == 0 || columns == 0; }
  bool contiguous() const { return stride == rows || columns == 1; }
  std::int64_t column_bytes() const { return rows * element_bytes(precision); }
  std::int64_t stride_bytes() const { return stride * element_bytes(precision); }
  std::int64_t bytes() const { return column_bytes() * columns; }

  // From the first element to the end of the last, padding included.
  std::int64_t extent_bytes() const {
    return empty() ? 0 : (columns - 1) * stride_bytes() + column_bytes();
  }

  std::byte* at(std::int64_t row, std::int64_t column) const {
    return data + (row + column * stride) * element_bytes(precision);
  }

  Matrix block(Range block_rows, Range block_columns) const {
    const bool nothing = block_rows.size() == 0 || block_columns.size() == 0;
    return {nothing ? data : at(block_rows.begin, block_columns.begin),
            block_rows.size(),
            block_columns.size(),
            stride,
            precision,
            resident};
  }

  Range rows_in(Part part, std::int64_t column) const {
    return {part == Part::lower ? column : 0,
            part == Part::upper ? rows - columns + column + 1 : rows};
  }
};

// Whether two views may share an element. Exact when their strides are equal, as they are for the
// blocks of one array that LAPACK passes; otherwise any shared address range counts.
bool may_overlap(const Matrix& first, const Matrix& second);

// Calls `body` with a zero of the precision's element type.
template <typename Body>
decltype(auto) with_element_type(Precision precision, Body&& body) {
  switch (precision) {
    case Precision::s: return body(float{});
    case Precision::d: return body(double{});
    case Precision::c: return body(std::complex<float>{});
    default: return body(std::complex<double>{});
  }
}

// A scalar of the widest type, as an element of type T.
template <typename T>
T narrow_scalar(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace outboard
