// Copies between any two kinds of memory.
#pragma once

#include <type_traits>

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

namespace detail {

using Transfer = decltype(&outboard_copy_matrix);

template <class T>
void transfer(Checks check, Transfer function, MatrixView<const T> from, MatrixView<T> to) {
  static_assert(std::is_trivially_copyable_v<T>, "elements are copied as bytes");
  check.shape("the destination", to, from.rows(), from.columns());
  throw_if_failed(function(from.rows(), from.columns(), sizeof(T), from.data(), from.stride(),
                           to.data(), to.stride()));
}

template <class T>
void transfer(Checks check, Transfer function, RowMajorView<const T> from, RowMajorView<T> to) {
  check.shape("the destination", to, from.rows(), from.columns());
  transfer(check, function, transposed(from), transposed(to));
}

template <class T>
void transfer(Checks check, Transfer function, VectorView<const T> from, VectorView<T> to) {
  check.size("the destination", to, from.size());
  if ((from.increment() < 0) != (to.increment() < 0)) {
    check.fail({"the increments ", from.increment(), " and ", to.increment(), " differ in sign"});
  }
  if (from.is_contiguous() && to.is_contiguous()) {
    transfer(check, function, MatrixView(from, from.size(), 1), MatrixView(to, to.size(), 1));
  } else {
    transfer(check, function, as_row(from), as_row(to));
  }
}

}  // namespace detail

// Takes two vectors, or two matrices of one layout. They may overlap, or be on two devices, unless
// they are vectors that run in opposite directions, which take BLAS's copy.
template <class To, class T = detail::Value<To>>
void copy(detail::ReadOnly<To> from, To&& to) {
  const detail::Checks check("copy");
  if constexpr (detail::is_vector<To> && (detail::is_real<T> || detail::is_complex<T>)) {
    const VectorView<T> y = to;
    if ((from.increment() < 0) != (y.increment() < 0)) {
      check.size("the destination", y, from.size());
      return detail::throw_if_failed(detail::c::copy(
          y.size(), detail::lowest(from), from.increment(), detail::lowest(y), y.increment()));
    }
  }
  detail::transfer<T>(check, outboard_copy_matrix, from, detail::view_of(to));
}

// Only queues a copy between page-locked and resident memory, or within a device. Later calls of
// this library see its result. The program's own code must wait() before it touches either side.
template <class To, class T = detail::Value<To>>
void copy_async(detail::ReadOnly<To> from, To&& to) {
  detail::transfer<T>(detail::Checks("copy_async"), outboard_copy_matrix_async, from,
                      detail::view_of(to));
}

// Returns once all that this library has queued is finished.
inline void wait() {
  detail::throw_if_failed(outboard_wait());
}

// Waits for the program's own kernels and copies too.
inline void synchronize(int device = OUTBOARD_ALL_DEVICES) {
  detail::throw_if_failed(outboard_synchronize(device));
}

}  // namespace v1
}  // namespace outboard
