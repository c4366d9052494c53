// Level 1 of BLAS. Its copy is in copy.hpp.
#pragma once

#include <array>
#include <type_traits>

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

// BLAS's swap. Under that name std::swap would win for some types, and exchange the views.
template <class X, class Y, class T = detail::VectorElement<X>, class = detail::VectorElement<Y>>
void swap_elements(X&& x, Y&& y) {
  const VectorView<T> first = x;
  const VectorView<T> second = y;
  detail::Checks("swap_elements").size("y", second, first.size());
  detail::throw_if_failed(detail::c::swap(first.size(), detail::lowest(first), first.increment(),
                                          detail::lowest(second), second.increment()));
}

// x = alpha x. A real alpha multiplies the parts of a complex x separately.
template <class Alpha, class X, class T = detail::Value<X>>
void scal(Alpha alpha, X&& x) {
  using Factor = std::conditional_t<std::is_arithmetic_v<Alpha>, detail::Real<T>, T>;
  const VectorView<T> result = detail::ascending<T>(x);
  detail::throw_if_failed(detail::c::scal(result.size(), static_cast<Factor>(alpha), result.data(),
                                          result.increment()));
}

// y += alpha x
template <class Y, class T = detail::Value<Y>>
void axpy(detail::Scalar<T> alpha, detail::InputVector<T> x, Y&& y) {
  const VectorView<T> result = y;
  detail::Checks("axpy").size("y", result, x.size());
  detail::throw_if_failed(detail::c::axpy(x.size(), alpha, detail::lowest(x), x.increment(),
                                          detail::lowest(result), result.increment()));
}

template <class T>
struct Rotation {
  detail::Real<T> cosine;
  alignas(8) T sine;  // or else GCC prints a note on the ABI at each use with complex floats
};

// The rotation that takes (a, b) to (r, 0). It leaves r in a, and BLAS's z in a real b.
template <class T>
Rotation<T> rotg(T& a, T& b) {
  Rotation<T> rotation{};
  detail::throw_if_failed(detail::c::rotg(&a, &b, &rotation.cosine, &rotation.sine));
  return rotation;
}

// (x, y) = (cosine x + sine y, cosine y - sine x)
template <class X, class T = detail::Value<X>>
void rot(X&& x, detail::OutputVector<T> y, detail::Real<T> cosine, detail::Real<T> sine) {
  const VectorView<T> first = x;
  detail::Checks("rot").size("y", y, first.size());
  detail::throw_if_failed(detail::c::rot(y.size(), detail::lowest(first), first.increment(),
                                         detail::lowest(y), y.increment(), cosine, sine));
}

// The modified rotation that zeroes y1, as rotm takes it.
template <class T>
std::array<T, 5> rotmg(T& d1, T& d2, T& x1, detail::Scalar<T> y1) {
  std::array<T, 5> rotation{};
  detail::throw_if_failed(detail::c::rotmg(&d1, &d2, &x1, y1, rotation.data()));
  return rotation;
}

template <class X, class T = detail::RealValue<X>>
void rotm(X&& x, detail::OutputVector<T> y, detail::InputVector<T> rotation) {
  const VectorView<T> first = x;
  const detail::Checks check("rotm");
  check.size("y", y, first.size());
  check.array("rotation", rotation, 5);
  detail::throw_if_failed(detail::c::rotm(y.size(), detail::lowest(first), first.increment(),
                                          detail::lowest(y), y.increment(), rotation.data()));
}

namespace detail {

template <class Result, class T, class Function>
Result inner_product(const char* routine, Function function, VectorView<const T> x,
                     VectorView<const T> y) {
  Checks(routine).size("y", y, x.size());
  Result result{};
  throw_if_failed(function(x.size(), lowest(x), x.increment(), lowest(y), y.increment(), &result));
  return result;
}

}  // namespace detail

// Complex vectors must choose between dotu and dotc.
template <class X, class T = detail::RealValue<X>>
[[nodiscard]] T dot(const X& x, detail::InputVector<T> y) {
  const auto function = detail::in_precision<T>(outboard_sdot, outboard_ddot, nullptr, nullptr);
  return detail::inner_product<T, T>("dot", function, x, y);
}

template <class X, class T = detail::Value<X>>
[[nodiscard]] T dotu(const X& x, detail::InputVector<T> y) {
  const auto function =
      detail::in_precision<T>(outboard_sdot, outboard_ddot, outboard_cdotu, outboard_zdotu);
  return detail::inner_product<T, T>("dotu", function, x, y);
}

// Conjugates x.
template <class X, class T = detail::Value<X>>
[[nodiscard]] T dotc(const X& x, detail::InputVector<T> y) {
  const auto function =
      detail::in_precision<T>(outboard_sdot, outboard_ddot, outboard_cdotc, outboard_zdotc);
  return detail::inner_product<T, T>("dotc", function, x, y);
}

// Sums in double precision.
[[nodiscard]] inline double dsdot(VectorView<const float> x, VectorView<const float> y) {
  return detail::inner_product<double, float>("dsdot", outboard_dsdot, x, y);
}

// alpha + dsdot(x, y), rounded once.
[[nodiscard]] inline float sdsdot(float alpha, VectorView<const float> x,
                                  VectorView<const float> y) {
  const auto function = [alpha](Index n, auto... rest) {
    return outboard_sdsdot(n, alpha, rest...);
  };
  return detail::inner_product<float, float>("sdsdot", function, x, y);
}

template <class X, class T = detail::Value<X>>
[[nodiscard]] detail::Real<T> nrm2(const X& x) {
  const auto input = detail::ascending<const T>(x);
  detail::Real<T> norm = 0;
  detail::throw_if_failed(detail::c::nrm2(input.size(), input.data(), input.increment(), &norm));
  return norm;
}

// In asum and iamax, the magnitude of a complex number is |real| + |imaginary|.
template <class X, class T = detail::Value<X>>
[[nodiscard]] detail::Real<T> asum(const X& x) {
  const auto input = detail::ascending<const T>(x);
  detail::Real<T> sum = 0;
  detail::throw_if_failed(detail::c::asum(input.size(), input.data(), input.increment(), &sum));
  return sum;
}

// Counts from 0, and is -1 for an empty vector. A tie goes to the lowest address.
template <class X, class T = detail::Value<X>>
[[nodiscard]] Index iamax(const X& x) {
  const VectorView<const T> input = x;
  Index position = 0;
  detail::throw_if_failed(detail::c::iamax(input.size(), detail::lowest(input),
                                           detail::ascending(input).increment(), &position));
  return input.increment() < 0 ? input.size() - position : position - 1;
}

}  // namespace v1
}  // namespace outboard
