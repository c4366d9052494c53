// Level 3 of BLAS. A Hermitian routine on real elements is the symmetric one.
#pragma once

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

template <class T>
void multiply(Checks check, T alpha, const char* left_name, Operand<T> left, const char* right_name,
              Operand<T> right, T beta, MatrixView<T> result) {
  throw_if_failed(c::gemm(check.operation(left_name, left), check.operation(right_name, right),
                          result.rows(), result.columns(), left.columns(), alpha,
                          left.stored.data(), left.stored.stride(), right.stored.data(),
                          right.stored.stride(), beta, result.data(), result.stride()));
}

template <class T, class Function>
void multiply_symmetric(Checks check, Function function, Side side, Triangle triangle, T alpha,
                        MatrixView<const T> a, MatrixView<const T> b, T beta,
                        MatrixView<T> result) {
  const Index order = side == Side::left ? b.rows() : b.columns();
  check.shape("a", a, order, order);
  check.shape("c", result, b.rows(), b.columns());
  throw_if_failed(function(letter(side), letter(triangle), b.rows(), b.columns(), alpha, a.data(),
                           a.stride(), b.data(), b.stride(), beta, result.data(), result.stride()));
}

template <class T, class Function>
void apply_triangle(Checks check, Function function, Side side, Triangle triangle,
                    Operation operation, Diagonal diagonal, T alpha, MatrixView<const T> a,
                    MatrixView<T> b) {
  const Index order = side == Side::left ? b.rows() : b.columns();
  check.shape("a", a, order, order);
  throw_if_failed(function(letter(side), letter(triangle), letter(operation), letter(diagonal),
                           b.rows(), b.columns(), alpha, a.data(), a.stride(), b.data(),
                           b.stride()));
}

// Checks the operands of a rank-k or rank-2k update, and gives their letter.
template <class T>
char check_update(Checks check, bool hermitian, Operand<T> a, Operand<T> b, MatrixView<T> result) {
  check.shape("b", b, a.rows(), a.columns());
  check.shape("c", result, a.rows(), a.rows());
  const char operation = check.operation("a", a);
  if (check.operation("b", b) != operation) {
    check.fail({"a and b must both be transposed in the same way, or neither"});
  }
  if (is_complex<T> && operation == (hermitian ? 'T' : 'C')) {
    check.fail(
        {"a must be column-major or ", hermitian ? "adjoint()" : "transposed()", " of that"});
  }
  return operation;
}

}  // namespace detail

// c = alpha a b + beta c. Each of the three may be row-major.
template <class C, class T = detail::Value<C>>
void gemm(detail::Scalar<T> alpha, detail::GeneralMatrix<T> a, detail::GeneralMatrix<T> b,
          detail::Scalar<T> beta, C&& c) {
  const detail::Checks check("gemm");
  check.rows("b", b, a.columns());
  check.shape("c", detail::view_of(c), a.rows(), b.columns());
  if constexpr (detail::is_row_major<C>) {
    detail::multiply<T>(check, alpha, "b", b.flipped(), "a", a.flipped(), beta, transposed(c));
  } else {
    detail::multiply<T>(check, alpha, "a", a, "b", b, beta, c);
  }
}

// c = alpha a b + beta c, or with a on the right of b.
template <class C, class T = detail::Value<C>>
void symm(Side side, Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> a,
          detail::InputMatrix<T> b, detail::Scalar<T> beta, C&& c) {
  const auto function =
      detail::in_precision<T>(outboard_ssymm, outboard_dsymm, outboard_csymm, outboard_zsymm);
  detail::multiply_symmetric<T>(detail::Checks("symm"), function, side, triangle, alpha, a, b, beta,
                                c);
}

template <class C, class T = detail::Value<C>>
void hemm(Side side, Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> a,
          detail::InputMatrix<T> b, detail::Scalar<T> beta, C&& c) {
  const auto function =
      detail::in_precision<T>(outboard_ssymm, outboard_dsymm, outboard_chemm, outboard_zhemm);
  detail::multiply_symmetric<T>(detail::Checks("hemm"), function, side, triangle, alpha, a, b, beta,
                                c);
}

// c = alpha a transposed(a) + beta c
template <class C, class T = detail::Value<C>>
void syrk(Triangle triangle, detail::Scalar<T> alpha, detail::GeneralMatrix<T> a,
          detail::Scalar<T> beta, C&& c) {
  const MatrixView<T> result = c;
  const char operation = detail::check_update(detail::Checks("syrk"), false, a, a, result);
  detail::throw_if_failed(detail::c::syrk(detail::letter(triangle), operation, a.rows(),
                                          a.columns(), alpha, a.stored.data(), a.stored.stride(),
                                          beta, result.data(), result.stride()));
}

// c = alpha a adjoint(a) + beta c
template <class C, class T = detail::Value<C>>
void herk(Triangle triangle, detail::Real<T> alpha, detail::GeneralMatrix<T> a,
          detail::Real<T> beta, C&& c) {
  const MatrixView<T> result = c;
  const char operation = detail::check_update(detail::Checks("herk"), true, a, a, result);
  const auto function =
      detail::in_precision<T>(outboard_ssyrk, outboard_dsyrk, outboard_cherk, outboard_zherk);
  detail::throw_if_failed(function(detail::letter(triangle), operation, a.rows(), a.columns(),
                                   alpha, a.stored.data(), a.stored.stride(), beta, result.data(),
                                   result.stride()));
}

// c = alpha a transposed(b) + alpha b transposed(a) + beta c
template <class C, class T = detail::Value<C>>
void syr2k(Triangle triangle, detail::Scalar<T> alpha, detail::GeneralMatrix<T> a,
           detail::GeneralMatrix<T> b, detail::Scalar<T> beta, C&& c) {
  const MatrixView<T> result = c;
  const char operation = detail::check_update(detail::Checks("syr2k"), false, a, b, result);
  detail::throw_if_failed(detail::c::syr2k(
      detail::letter(triangle), operation, a.rows(), a.columns(), alpha, a.stored.data(),
      a.stored.stride(), b.stored.data(), b.stored.stride(), beta, result.data(), result.stride()));
}

// c = alpha a adjoint(b) + conj(alpha) b adjoint(a) + beta c
template <class C, class T = detail::Value<C>>
void her2k(Triangle triangle, detail::Scalar<T> alpha, detail::GeneralMatrix<T> a,
           detail::GeneralMatrix<T> b, detail::Real<T> beta, C&& c) {
  const MatrixView<T> result = c;
  const char operation = detail::check_update(detail::Checks("her2k"), true, a, b, result);
  const auto function =
      detail::in_precision<T>(outboard_ssyr2k, outboard_dsyr2k, outboard_cher2k, outboard_zher2k);
  detail::throw_if_failed(function(detail::letter(triangle), operation, a.rows(), a.columns(),
                                   alpha, a.stored.data(), a.stored.stride(), b.stored.data(),
                                   b.stored.stride(), beta, result.data(), result.stride()));
}

// b = alpha operation(a) b, or with a on the right.
template <class B, class T = detail::Value<B>>
void trmm(Side side, Triangle triangle, Operation operation, Diagonal diagonal,
          detail::Scalar<T> alpha, detail::InputMatrix<T> a, B&& b) {
  const auto function =
      detail::in_precision<T>(outboard_strmm, outboard_dtrmm, outboard_ctrmm, outboard_ztrmm);
  detail::apply_triangle<T>(detail::Checks("trmm"), function, side, triangle, operation, diagonal,
                            alpha, a, b);
}

// b = alpha inverse(operation(a)) b, or with a on the right.
template <class B, class T = detail::Value<B>>
void trsm(Side side, Triangle triangle, Operation operation, Diagonal diagonal,
          detail::Scalar<T> alpha, detail::InputMatrix<T> a, B&& b) {
  const auto function =
      detail::in_precision<T>(outboard_strsm, outboard_dtrsm, outboard_ctrsm, outboard_ztrsm);
  detail::apply_triangle<T>(detail::Checks("trsm"), function, side, triangle, operation, diagonal,
                            alpha, a, b);
}

}  // namespace v1
}  // namespace outboard
