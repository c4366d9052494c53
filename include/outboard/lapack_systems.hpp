// LAPACK's linear systems and inverses. Factors overwrite a, solutions overwrite b, and pivots
// count from 1. A singular or indefinite matrix throws a data error.
#pragma once

#include <algorithm>
#include <cstdint>

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

template <class A, class T = detail::Value<A>>
void getrf(A&& a, VectorView<std::int32_t> pivots) {
  const MatrixView<T> lu = a;
  detail::Checks("getrf").array("pivots", pivots, std::min(lu.rows(), lu.columns()));
  detail::throw_if_failed(
      detail::c::getrf(lu.rows(), lu.columns(), lu.data(), lu.stride(), pivots.data()));
}

template <class A, class T = detail::Value<A>>
void getrs(Operation operation, const A& a, VectorView<const std::int32_t> pivots,
           detail::RightSides<T> b) {
  const MatrixView<const T> lu = a;
  const detail::Checks check("getrs");
  const Index n = check.square("a", lu);
  check.array("pivots", pivots, n);
  check.rows("b", b, n);
  detail::throw_if_failed(detail::c::getrs(detail::letter(operation), n, b.columns(), lu.data(),
                                           lu.stride(), pivots.data(), b.data(), b.stride()));
}

template <class A, class T = detail::Value<A>>
void gesv(A&& a, VectorView<std::int32_t> pivots, detail::RightSides<T> b) {
  const MatrixView<T> lu = a;
  const detail::Checks check("gesv");
  const Index n = check.square("a", lu);
  check.array("pivots", pivots, n);
  check.rows("b", b, n);
  detail::throw_if_failed(
      detail::c::gesv(n, b.columns(), lu.data(), lu.stride(), pivots.data(), b.data(), b.stride()));
}

template <class A, class T = detail::Value<A>>
void getri(A&& a, VectorView<const std::int32_t> pivots) {
  const MatrixView<T> lu = a;
  const detail::Checks check("getri");
  const Index n = check.square("a", lu);
  check.array("pivots", pivots, n);
  detail::throw_if_failed(detail::c::getri(n, lu.data(), lu.stride(), pivots.data()));
}

template <class A, class T = detail::Value<A>>
void potrf(Triangle triangle, A&& a) {
  const MatrixView<T> factor = a;
  const Index n = detail::Checks("potrf").square("a", factor);
  detail::throw_if_failed(
      detail::c::potrf(detail::letter(triangle), n, factor.data(), factor.stride()));
}

template <class A, class T = detail::Value<A>>
void potrs(Triangle triangle, const A& a, detail::RightSides<T> b) {
  const MatrixView<const T> factor = a;
  const detail::Checks check("potrs");
  const Index n = check.square("a", factor);
  check.rows("b", b, n);
  detail::throw_if_failed(detail::c::potrs(detail::letter(triangle), n, b.columns(), factor.data(),
                                           factor.stride(), b.data(), b.stride()));
}

template <class A, class T = detail::Value<A>>
void posv(Triangle triangle, A&& a, detail::RightSides<T> b) {
  const MatrixView<T> factor = a;
  const detail::Checks check("posv");
  const Index n = check.square("a", factor);
  check.rows("b", b, n);
  detail::throw_if_failed(detail::c::posv(detail::letter(triangle), n, b.columns(), factor.data(),
                                          factor.stride(), b.data(), b.stride()));
}

template <class A, class T = detail::Value<A>>
void potri(Triangle triangle, A&& a) {
  const MatrixView<T> factor = a;
  const Index n = detail::Checks("potri").square("a", factor);
  detail::throw_if_failed(
      detail::c::potri(detail::letter(triangle), n, factor.data(), factor.stride()));
}

template <class A, class T = detail::Value<A>>
void trtri(Triangle triangle, Diagonal diagonal, A&& a) {
  const MatrixView<T> matrix = a;
  const Index n = detail::Checks("trtri").square("a", matrix);
  detail::throw_if_failed(detail::c::trtri(detail::letter(triangle), detail::letter(diagonal), n,
                                           matrix.data(), matrix.stride()));
}

template <class A, class T = detail::Value<A>>
void trtrs(Triangle triangle, Operation operation, Diagonal diagonal, const A& a,
           detail::RightSides<T> b) {
  const MatrixView<const T> matrix = a;
  const detail::Checks check("trtrs");
  const Index n = check.square("a", matrix);
  check.rows("b", b, n);
  detail::throw_if_failed(detail::c::trtrs(detail::letter(triangle), detail::letter(operation),
                                           detail::letter(diagonal), n, b.columns(), matrix.data(),
                                           matrix.stride(), b.data(), b.stride()));
}

}  // namespace v1
}  // namespace outboard
