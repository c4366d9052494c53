#pragma once

#include <memory>

#include "call/matrix.hpp"

namespace outboard::mkl_ao {

// A column-major copy of a program's row-major matrix.
class ColumnMajorCopy {
 public:
  // `original` has the matrix's own rows and columns, and the distance between rows as its stride.
  explicit ColumnMajorCopy(const Matrix& original);

  const Matrix& view() const { return copy_; }

  // Writes only the elements that have changed, and so never an unreferenced triangle.
  void write_back() const;

 private:
  template <typename Visit>
  void each_element(Visit visit) const;

  Matrix original_;
  std::unique_ptr<std::byte[]> memory_;  // NOLINT(modernize-avoid-c-arrays)
  Matrix copy_;
};

}  // namespace outboard::mkl_ao
