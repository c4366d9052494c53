// LAPACK's norms, and its estimates of the reciprocal of a condition number.
#pragma once

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> lange(Norm norm, const A& a) {
  const MatrixView<const T> matrix = a;
  detail::Real<T> result = 0;
  detail::throw_if_failed(detail::c::lange(detail::letter(norm), matrix.rows(), matrix.columns(),
                                           matrix.data(), matrix.stride(), &result));
  return result;
}

template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> lansy(Norm norm, Triangle triangle, const A& a) {
  const MatrixView<const T> matrix = a;
  const Index n = detail::Checks("lansy").square("a", matrix);
  detail::Real<T> result = 0;
  detail::throw_if_failed(detail::c::lansy(detail::letter(norm), detail::letter(triangle), n,
                                           matrix.data(), matrix.stride(), &result));
  return result;
}

template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> lanhe(Norm norm, Triangle triangle, const A& a) {
  const MatrixView<const T> matrix = a;
  const Index n = detail::Checks("lanhe").square("a", matrix);
  const auto function =
      detail::in_precision<T>(outboard_slansy, outboard_dlansy, outboard_clanhe, outboard_zlanhe);
  detail::Real<T> result = 0;
  detail::throw_if_failed(function(detail::letter(norm), detail::letter(triangle), n, matrix.data(),
                                   matrix.stride(), &result));
  return result;
}

// Takes getrf's factors, and the one or infinity norm of the matrix that they came from.
template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> gecon(Norm norm, const A& a, detail::Real<T> original_norm) {
  const MatrixView<const T> lu = a;
  const Index n = detail::Checks("gecon").square("a", lu);
  detail::Real<T> result = 0;
  detail::throw_if_failed(
      detail::c::gecon(detail::letter(norm), n, lu.data(), lu.stride(), original_norm, &result));
  return result;
}

// Takes potrf's factor, and the one norm of the matrix that it came from.
template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> pocon(Triangle triangle, const A& a, detail::Real<T> original_norm) {
  const MatrixView<const T> factor = a;
  const Index n = detail::Checks("pocon").square("a", factor);
  detail::Real<T> result = 0;
  detail::throw_if_failed(detail::c::pocon(detail::letter(triangle), n, factor.data(),
                                           factor.stride(), original_norm, &result));
  return result;
}

template <class A, class T = detail::Value<A>>
[[nodiscard]] detail::Real<T> trcon(Norm norm, Triangle triangle, Diagonal diagonal, const A& a) {
  const MatrixView<const T> matrix = a;
  const Index n = detail::Checks("trcon").square("a", matrix);
  detail::Real<T> result = 0;
  detail::throw_if_failed(detail::c::trcon(detail::letter(norm), detail::letter(triangle),
                                           detail::letter(diagonal), n, matrix.data(),
                                           matrix.stride(), &result));
  return result;
}

}  // namespace v1
}  // namespace outboard
