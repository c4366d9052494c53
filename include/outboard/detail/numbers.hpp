// The four precisions.
#pragma once

#include <complex>
#include <type_traits>

namespace outboard {
inline namespace v1 {

namespace detail {

template <class T>
inline constexpr bool is_complex =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;
template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
struct Precision {
  using Scalar = T;
  using Real = T;
};
template <class T>
struct Precision<std::complex<T>> {
  using Scalar = std::complex<T>;
  using Real = T;
};

// T is not deduced from a parameter of these types, so its argument converts.
template <class T>
using Scalar = typename Precision<T>::Scalar;
template <class T>
using Real = typename Precision<T>::Real;

// For a routine whose real and complex forms have different names.
template <class T, class S, class D, class C, class Z>
constexpr auto in_precision([[maybe_unused]] S s, [[maybe_unused]] D d, [[maybe_unused]] C c,
                            [[maybe_unused]] Z z) {
  if constexpr (std::is_same_v<T, float>) {
    return s;
  } else if constexpr (std::is_same_v<T, double>) {
    return d;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return c;
  } else {
    return z;
  }
}

}  // namespace detail

}  // namespace v1
}  // namespace outboard
