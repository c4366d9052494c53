// LAPACK's QR factorisations and least squares. A unitary routine on real elements is the
// orthogonal one.
#pragma once

#include <algorithm>
#include <cstdint>

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

// Columns of `a` past the reflectors are allowed, so that a wide matrix's factors can be passed
// whole.
template <class T>
void check_reflectors(Checks check, Side side, MatrixView<const T> a, Index count,
                      MatrixView<T> c) {
  check.rows("a", a, side == Side::left ? c.rows() : c.columns());
  if (count <= std::min(a.rows(), a.columns())) return;
  check.fail({"a is ", a.rows(), " x ", a.columns(), ", which cannot hold ", count, " reflectors"});
}

}  // namespace detail

template <class A, class T = detail::Value<A>>
void geqrf(A&& a, detail::OutputVector<T> tau) {
  const MatrixView<T> qr = a;
  detail::Checks("geqrf").array("tau", tau, std::min(qr.rows(), qr.columns()));
  detail::throw_if_failed(
      detail::c::geqrf(qr.rows(), qr.columns(), qr.data(), qr.stride(), tau.data()));
}

// Replaces the reflectors, one for each element of tau, with the leading columns of Q.
template <class A, class T = detail::Value<A>>
void ungqr(A&& a, detail::InputVector<T> tau) {
  const MatrixView<T> q = a;
  const detail::Checks check(detail::is_real<T> ? "orgqr" : "ungqr");
  check.array("tau", tau, tau.size());
  if (q.columns() < tau.size() || q.columns() > q.rows()) {
    check.fail({"a is ", q.rows(), " x ", q.columns(), ", but must have at least tau's ",
                tau.size(), " columns, and no more columns than rows"});
  }
  const auto function =
      detail::in_precision<T>(outboard_sorgqr, outboard_dorgqr, outboard_cungqr, outboard_zungqr);
  detail::throw_if_failed(
      function(q.rows(), q.columns(), tau.size(), q.data(), q.stride(), tau.data()));
}

template <class A, class T = detail::RealValue<A>>
void orgqr(A&& a, detail::InputVector<T> tau) {
  outboard::ungqr(a, tau);
}

// c = operation(Q) c, or with Q on the right.
template <class A, class T = detail::Value<A>>
void unmqr(Side side, Operation operation, const A& a, detail::InputVector<T> tau,
           detail::RightSides<T> c) {
  const MatrixView<const T> qr = a;
  const detail::Checks check(detail::is_real<T> ? "ormqr" : "unmqr");
  check.array("tau", tau, tau.size());
  detail::check_reflectors<T>(check, side, qr, tau.size(), c);
  const auto function =
      detail::in_precision<T>(outboard_sormqr, outboard_dormqr, outboard_cunmqr, outboard_zunmqr);
  detail::throw_if_failed(function(detail::letter(side), detail::operation_letter<T>(operation),
                                   c.rows(), c.columns(), tau.size(), qr.data(), qr.stride(),
                                   tau.data(), c.data(), c.stride()));
}

template <class A, class T = detail::RealValue<A>>
void ormqr(Side side, Operation operation, const A& a, detail::InputVector<T> tau,
           detail::RightSides<T> c) {
  outboard::unmqr(side, operation, a, tau, static_cast<MatrixView<T>&>(c));
}

// The block size is the number of rows of t, which has a column for each reflector.
template <class A, class T = detail::Value<A>>
void geqrt(A&& a, detail::OutputMatrix<T> t) {
  const MatrixView<T> qr = a;
  detail::Checks("geqrt").shape("t", t, t.rows(), std::min(qr.rows(), qr.columns()));
  detail::throw_if_failed(detail::c::geqrt(qr.rows(), qr.columns(), t.rows(), qr.data(),
                                           qr.stride(), t.data(), t.stride()));
}

template <class A, class T = detail::Value<A>>
void gemqrt(Side side, Operation operation, const A& a, detail::InputMatrix<T> t,
            detail::RightSides<T> c) {
  const MatrixView<const T> qr = a;
  detail::check_reflectors<T>(detail::Checks("gemqrt"), side, qr, t.columns(), c);
  detail::throw_if_failed(detail::c::gemqrt(
      detail::letter(side), detail::operation_letter<T>(operation), c.rows(), c.columns(),
      t.columns(), t.rows(), qr.data(), qr.stride(), t.data(), t.stride(), c.data(), c.stride()));
}

// In gels and gelsd, b has as many rows as the longer side of a. Its first rows hold the right-hand
// sides before the call, and the solutions after.
template <class A, class T = detail::Value<A>>
void gels(Operation operation, A&& a, detail::RightSides<T> b) {
  const MatrixView<T> matrix = a;
  detail::Checks("gels").rows("b", b, std::max(matrix.rows(), matrix.columns()));
  detail::throw_if_failed(detail::c::gels(detail::operation_letter<T>(operation), matrix.rows(),
                                          matrix.columns(), b.columns(), matrix.data(),
                                          matrix.stride(), b.data(), b.stride()));
}

// Gives the rank: the number of singular values above `cutoff` times the largest. A negative cutoff
// stands for the rounding error.
template <class A, class T = detail::Value<A>>
Index gelsd(A&& a, detail::RightSides<T> b, VectorView<detail::Real<T>> singular_values,
            detail::Real<T> cutoff = -1) {
  const MatrixView<T> matrix = a;
  const detail::Checks check("gelsd");
  check.rows("b", b, std::max(matrix.rows(), matrix.columns()));
  check.array("singular_values", singular_values, std::min(matrix.rows(), matrix.columns()));
  std::int32_t rank = 0;
  detail::throw_if_failed(detail::c::gelsd(matrix.rows(), matrix.columns(), b.columns(),
                                           matrix.data(), matrix.stride(), b.data(), b.stride(),
                                           singular_values.data(), cutoff, &rank));
  return rank;
}

}  // namespace v1
}  // namespace outboard
