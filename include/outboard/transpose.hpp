// Transposes that move no elements.
#pragma once

#include <type_traits>
#include <utility>

#include "outboard/detail/numbers.hpp"
#include "outboard/views.hpp"

namespace outboard {
inline namespace v1 {

// A RowMajorView of a column-major matrix, and a MatrixView of a row-major one.
template <class Matrix, class T = detail::Element<Matrix>>
auto transposed(Matrix&& matrix) {
  static_assert(!detail::is_vector<Matrix>, "a vector has no transpose");
  using Result = std::conditional_t<detail::is_row_major<Matrix>, MatrixView<T>, RowMajorView<T>>;
  const auto view = detail::view_of(std::forward<Matrix>(matrix));
  return Result(view.data(), view.columns(), view.rows(), view.stride());
}

namespace detail {

// A matrix that a routine reads, as column-major storage and what to do to that.
template <class T>
struct Operand {
  template <class Source, IfViewable<Source, MatrixView<const T>> = 0>
  Operand(Source&& source) : stored(std::forward<Source>(source)) {}
  Operand(MatrixView<const T> view) : stored(view) {}
  Operand(RowMajorView<T> view) : stored(transposed(view)), transpose(true) {}
  Operand(RowMajorView<const T> view) : stored(transposed(view)), transpose(true) {}

  Index rows() const { return transpose ? stored.columns() : stored.rows(); }
  Index columns() const { return transpose ? stored.rows() : stored.columns(); }
  Operand flipped() const {
    Operand result = *this;
    result.transpose = !transpose;
    return result;
  }

  MatrixView<const T> stored;
  bool transpose = false;
  bool conjugate = false;  // never for real elements
};

}  // namespace detail

// The conjugate transpose, for a routine to read.
template <class Matrix, class T = detail::Value<Matrix>>
detail::Operand<T> adjoint(const Matrix& matrix) {
  detail::Operand<T> result = detail::Operand<T>(matrix).flipped();
  result.conjugate = detail::is_complex<T>;
  return result;
}

}  // namespace v1
}  // namespace outboard
