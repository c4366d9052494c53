// Level 2 of BLAS. A band has a row for each diagonal, and a packed triangle is a vector of its
// columns, both as BLAS lays them out. A Hermitian routine on real elements is the symmetric one.
#pragma once

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

// y = alpha a x + beta y. As in BLAS, an empty x leaves y as it is.
template <class Y, class T = detail::Value<Y>>
void gemv(detail::Scalar<T> alpha, detail::GeneralMatrix<T> a, detail::InputVector<T> x,
          detail::Scalar<T> beta, Y&& y) {
  const VectorView<T> result = y;
  const detail::Checks check("gemv");
  check.size("x", x, a.columns());
  check.size("y", result, a.rows());
  detail::throw_if_failed(detail::c::gemv(check.operation("a", a), a.stored.rows(),
                                          a.stored.columns(), alpha, a.stored.data(),
                                          a.stored.stride(), detail::lowest(x), x.increment(), beta,
                                          detail::lowest(result), result.increment()));
}

// The matrix has the band's columns, and as many rows as the vectors imply.
template <class Y, class T = detail::Value<Y>>
void gbmv(Operation operation, Index subdiagonals, Index superdiagonals, detail::Scalar<T> alpha,
          detail::InputMatrix<T> band, detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  const VectorView<T> result = y;
  const detail::Checks check("gbmv");
  const Index beside = check.band("band", band);
  if (subdiagonals < 0 || superdiagonals < 0 || beside - subdiagonals != superdiagonals) {
    check.fail({"band has ", band.rows(), " rows, but must have ", subdiagonals, " + 1 + ",
                superdiagonals});
  }
  const bool plain = operation == Operation::none;
  check.size<const T>(plain ? "x" : "y", plain ? x : VectorView<const T>(result), band.columns());
  detail::throw_if_failed(detail::c::gbmv(
      detail::letter(operation), plain ? result.size() : x.size(), band.columns(), subdiagonals,
      superdiagonals, alpha, band.data(), band.stride(), detail::lowest(x), x.increment(), beta,
      detail::lowest(result), result.increment()));
}

template <class Y, class T = detail::Value<Y>>
void hemv(Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> a,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  const VectorView<T> result = y;
  const detail::Checks check(detail::is_real<T> ? "symv" : "hemv");
  const Index n = check.square("a", a);
  check.size("x", x, n);
  check.size("y", result, n);
  const auto function =
      detail::in_precision<T>(outboard_ssymv, outboard_dsymv, outboard_chemv, outboard_zhemv);
  detail::throw_if_failed(function(detail::letter(triangle), n, alpha, a.data(), a.stride(),
                                   detail::lowest(x), x.increment(), beta, detail::lowest(result),
                                   result.increment()));
}

template <class Y, class T = detail::RealValue<Y>>
void symv(Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> a,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  outboard::hemv(triangle, alpha, a, x, beta, y);
}

template <class Y, class T = detail::Value<Y>>
void hbmv(Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> band,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  const VectorView<T> result = y;
  const detail::Checks check(detail::is_real<T> ? "sbmv" : "hbmv");
  const Index n = band.columns();
  check.size("x", x, n);
  check.size("y", result, n);
  const auto function =
      detail::in_precision<T>(outboard_ssbmv, outboard_dsbmv, outboard_chbmv, outboard_zhbmv);
  detail::throw_if_failed(function(detail::letter(triangle), n, check.band("band", band), alpha,
                                   band.data(), band.stride(), detail::lowest(x), x.increment(),
                                   beta, detail::lowest(result), result.increment()));
}

template <class Y, class T = detail::RealValue<Y>>
void sbmv(Triangle triangle, detail::Scalar<T> alpha, detail::InputMatrix<T> band,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  outboard::hbmv(triangle, alpha, band, x, beta, y);
}

template <class Y, class T = detail::Value<Y>>
void hpmv(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> packed,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  const VectorView<T> result = y;
  const detail::Checks check(detail::is_real<T> ? "spmv" : "hpmv");
  const Index n = x.size();
  check.packed("packed", packed, n);
  check.size("y", result, n);
  const auto function =
      detail::in_precision<T>(outboard_sspmv, outboard_dspmv, outboard_chpmv, outboard_zhpmv);
  detail::throw_if_failed(function(detail::letter(triangle), n, alpha, packed.data(),
                                   detail::lowest(x), x.increment(), beta, detail::lowest(result),
                                   result.increment()));
}

template <class Y, class T = detail::RealValue<Y>>
void spmv(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> packed,
          detail::InputVector<T> x, detail::Scalar<T> beta, Y&& y) {
  outboard::hpmv(triangle, alpha, packed, x, beta, y);
}

// x = operation(a) x, as in tbmv and tpmv.
template <class X, class T = detail::Value<X>>
void trmv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputMatrix<T> a,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("trmv");
  const Index n = check.square("a", a);
  check.size("x", result, n);
  detail::throw_if_failed(detail::c::trmv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, a.data(), a.stride(),
                                          detail::lowest(result), result.increment()));
}

// x = inverse(operation(a)) x, as in tbsv and tpsv.
template <class X, class T = detail::Value<X>>
void trsv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputMatrix<T> a,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("trsv");
  const Index n = check.square("a", a);
  check.size("x", result, n);
  detail::throw_if_failed(detail::c::trsv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, a.data(), a.stride(),
                                          detail::lowest(result), result.increment()));
}

template <class X, class T = detail::Value<X>>
void tbmv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputMatrix<T> band,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("tbmv");
  const Index n = band.columns();
  check.size("x", result, n);
  detail::throw_if_failed(detail::c::tbmv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, check.band("band", band),
                                          band.data(), band.stride(), detail::lowest(result),
                                          result.increment()));
}

template <class X, class T = detail::Value<X>>
void tbsv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputMatrix<T> band,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("tbsv");
  const Index n = band.columns();
  check.size("x", result, n);
  detail::throw_if_failed(detail::c::tbsv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, check.band("band", band),
                                          band.data(), band.stride(), detail::lowest(result),
                                          result.increment()));
}

template <class X, class T = detail::Value<X>>
void tpmv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputVector<T> packed,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("tpmv");
  const Index n = result.size();
  check.packed("packed", packed, n);
  detail::throw_if_failed(detail::c::tpmv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, packed.data(),
                                          detail::lowest(result), result.increment()));
}

template <class X, class T = detail::Value<X>>
void tpsv(Triangle triangle, Operation operation, Diagonal diagonal, detail::InputVector<T> packed,
          X&& x) {
  const VectorView<T> result = x;
  const detail::Checks check("tpsv");
  const Index n = result.size();
  check.packed("packed", packed, n);
  detail::throw_if_failed(detail::c::tpsv(detail::letter(triangle), detail::letter(operation),
                                          detail::letter(diagonal), n, packed.data(),
                                          detail::lowest(result), result.increment()));
}

// a += alpha x transposed(y)
template <class A, class T = detail::Value<A>>
void geru(detail::Scalar<T> alpha, detail::InputVector<T> x, detail::InputVector<T> y, A&& a) {
  const MatrixView<T> result = a;
  detail::Checks(detail::is_real<T> ? "ger" : "geru").shape("a", result, x.size(), y.size());
  const auto function =
      detail::in_precision<T>(outboard_sger, outboard_dger, outboard_cgeru, outboard_zgeru);
  detail::throw_if_failed(function(x.size(), y.size(), alpha, detail::lowest(x), x.increment(),
                                   detail::lowest(y), y.increment(), result.data(),
                                   result.stride()));
}

// a += alpha x adjoint(y)
template <class A, class T = detail::Value<A>>
void gerc(detail::Scalar<T> alpha, detail::InputVector<T> x, detail::InputVector<T> y, A&& a) {
  const MatrixView<T> result = a;
  detail::Checks(detail::is_real<T> ? "ger" : "gerc").shape("a", result, x.size(), y.size());
  const auto function =
      detail::in_precision<T>(outboard_sger, outboard_dger, outboard_cgerc, outboard_zgerc);
  detail::throw_if_failed(function(x.size(), y.size(), alpha, detail::lowest(x), x.increment(),
                                   detail::lowest(y), y.increment(), result.data(),
                                   result.stride()));
}

template <class A, class T = detail::RealValue<A>>
void ger(detail::Scalar<T> alpha, detail::InputVector<T> x, detail::InputVector<T> y, A&& a) {
  outboard::geru(alpha, x, y, a);
}

// a += alpha x adjoint(x)
template <class A, class T = detail::Value<A>>
void her(Triangle triangle, detail::Real<T> alpha, detail::InputVector<T> x, A&& a) {
  const MatrixView<T> result = a;
  const detail::Checks check(detail::is_real<T> ? "syr" : "her");
  check.shape("a", result, x.size(), x.size());
  const auto function =
      detail::in_precision<T>(outboard_ssyr, outboard_dsyr, outboard_cher, outboard_zher);
  detail::throw_if_failed(function(detail::letter(triangle), x.size(), alpha, detail::lowest(x),
                                   x.increment(), result.data(), result.stride()));
}

template <class A, class T = detail::RealValue<A>>
void syr(Triangle triangle, detail::Real<T> alpha, detail::InputVector<T> x, A&& a) {
  outboard::her(triangle, alpha, x, a);
}

template <class A, class T = detail::Value<A>>
void hpr(Triangle triangle, detail::Real<T> alpha, detail::InputVector<T> x, A&& packed) {
  const VectorView<T> result = packed;
  const detail::Checks check(detail::is_real<T> ? "spr" : "hpr");
  check.packed("packed", result, x.size());
  const auto function =
      detail::in_precision<T>(outboard_sspr, outboard_dspr, outboard_chpr, outboard_zhpr);
  detail::throw_if_failed(function(detail::letter(triangle), x.size(), alpha, detail::lowest(x),
                                   x.increment(), result.data()));
}

template <class A, class T = detail::RealValue<A>>
void spr(Triangle triangle, detail::Real<T> alpha, detail::InputVector<T> x, A&& packed) {
  outboard::hpr(triangle, alpha, x, packed);
}

// a += alpha x adjoint(y) + conj(alpha) y adjoint(x)
template <class A, class T = detail::Value<A>>
void her2(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> x,
          detail::InputVector<T> y, A&& a) {
  const MatrixView<T> result = a;
  const detail::Checks check(detail::is_real<T> ? "syr2" : "her2");
  check.size("y", y, x.size());
  check.shape("a", result, x.size(), x.size());
  const auto function =
      detail::in_precision<T>(outboard_ssyr2, outboard_dsyr2, outboard_cher2, outboard_zher2);
  detail::throw_if_failed(function(detail::letter(triangle), x.size(), alpha, detail::lowest(x),
                                   x.increment(), detail::lowest(y), y.increment(), result.data(),
                                   result.stride()));
}

template <class A, class T = detail::RealValue<A>>
void syr2(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> x,
          detail::InputVector<T> y, A&& a) {
  outboard::her2(triangle, alpha, x, y, a);
}

template <class A, class T = detail::Value<A>>
void hpr2(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> x,
          detail::InputVector<T> y, A&& packed) {
  const VectorView<T> result = packed;
  const detail::Checks check(detail::is_real<T> ? "spr2" : "hpr2");
  check.size("y", y, x.size());
  check.packed("packed", result, x.size());
  const auto function =
      detail::in_precision<T>(outboard_sspr2, outboard_dspr2, outboard_chpr2, outboard_zhpr2);
  detail::throw_if_failed(function(detail::letter(triangle), x.size(), alpha, detail::lowest(x),
                                   x.increment(), detail::lowest(y), y.increment(), result.data()));
}

template <class A, class T = detail::RealValue<A>>
void spr2(Triangle triangle, detail::Scalar<T> alpha, detail::InputVector<T> x,
          detail::InputVector<T> y, A&& packed) {
  outboard::hpr2(triangle, alpha, x, y, packed);
}

}  // namespace v1
}  // namespace outboard
