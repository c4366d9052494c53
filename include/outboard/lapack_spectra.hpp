// LAPACK's eigenproblems and singular value decompositions. Each overwrites a. An output that is
// passed as {} is not computed. A Hermitian routine on real elements is the symmetric one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "outboard/detail/arguments.hpp"

namespace outboard {
inline namespace v1 {

// The eigenvalues that heevr finds. Make one with these functions.
struct Spectrum {
  static Spectrum all() { return {'A', 0, 0, 0, 0}; }
  // Those in (lowest, highest].
  static Spectrum between(double lowest, double highest) { return {'V', lowest, highest, 0, 0}; }
  // They are numbered from 0 in ascending order.
  static Spectrum numbered(Index first, Index count) { return {'I', 0, 0, first, count}; }

  char range;  // LAPACK's letter
  double lowest;
  double highest;
  Index first;
  Index count;
};

// How geevx balanced a matrix: it is triangular outside the rows and columns [begin, end).
template <class Real>
struct Balancing {
  Index begin;
  Index end;
  Real norm;  // the one norm, after balancing
};

namespace detail {

template <class T>
bool is_wanted(MatrixView<T> output) {
  return output.rows() > 0 || output.columns() > 0;
}

template <class T>
char eigenvector_job(Checks check, const char* name, MatrixView<T> vectors, Index n) {
  if (!is_wanted(vectors)) return 'N';
  check.shape(name, vectors, n, n);
  return 'V';
}

template <class T>
bool is_same_matrix(MatrixView<T> a, MatrixView<T> b) {
  return !a.empty() && a.data() == b.data() && a.rows() == b.rows() && a.columns() == b.columns() &&
         a.stride() == b.stride();
}

// LAPACK's letter for u or vt, whose whole shape is order x order and whose thin one is given.
template <class T>
char singular_job(Checks check, const char* name, MatrixView<T> vectors, MatrixView<T> a,
                  Index order, Index thin_rows, Index thin_columns) {
  if (vectors.rows() == thin_rows && vectors.columns() == thin_columns) {
    return is_same_matrix(vectors, a) ? 'O' : 'S';
  }
  if (vectors.rows() == order && vectors.columns() == order) return 'A';
  if (!is_wanted(vectors)) return 'N';
  check.fail({name, " is ", vectors.rows(), " x ", vectors.columns(), ", but must be ", thin_rows,
              " x ", thin_columns, ", ", order, " x ", order, " or {}"});
}

// The values are one complex array, or two real ones.
template <class T, class... Values>
void general_eigenproblem(Checks check, MatrixView<T> a, MatrixView<T> left, MatrixView<T> right,
                          Values*... values) {
  const Index n = a.rows();
  throw_if_failed(c::geev(eigenvector_job(check, "left", left, n),
                          eigenvector_job(check, "right", right, n), n, a.data(), a.stride(),
                          values..., left.data(), left.stride(), right.data(), right.stride()));
}

template <class T, class... Values>
Balancing<Real<T>> balanced_eigenproblem(Checks check, Balance balance, MatrixView<T> a,
                                         MatrixView<T> left, MatrixView<T> right,
                                         VectorView<Real<T>> scale,
                                         VectorView<Real<T>> value_conditions,
                                         VectorView<Real<T>> vector_conditions, Values*... values) {
  const Index n = a.rows();
  check.array("scale", scale, n);
  char sense = 'N';
  if (!value_conditions.empty()) {
    check.array("value_conditions", value_conditions, n);
    if (!is_wanted(left) || !is_wanted(right))
      check.fail({"value_conditions needs both left and right"});
    sense = 'E';
  }
  if (!vector_conditions.empty()) {
    check.array("vector_conditions", vector_conditions, n);
    sense = sense == 'E' ? 'B' : 'V';
  }
  std::int32_t first = 1;
  std::int32_t last = 0;
  Real<T> norm = 0;
  throw_if_failed(c::geevx(letter(balance), eigenvector_job(check, "left", left, n),
                           eigenvector_job(check, "right", right, n), sense, n, a.data(),
                           a.stride(), values..., left.data(), left.stride(), right.data(),
                           right.stride(), &first, &last, scale.data(), &norm,
                           value_conditions.data(), vector_conditions.data()));
  return {first - 1, last, norm};
}

}  // namespace detail

// The values ascend, and their vectors replace a, as in heevd and hegvd.
template <class A, class T = detail::Value<A>>
void heev(Eigenvectors eigenvectors, Triangle triangle, A&& a, VectorView<detail::Real<T>> values) {
  const MatrixView<T> matrix = a;
  const detail::Checks check(detail::is_real<T> ? "syev" : "heev");
  const Index n = check.square("a", matrix);
  check.array("values", values, n);
  const auto function =
      detail::in_precision<T>(outboard_ssyev, outboard_dsyev, outboard_cheev, outboard_zheev);
  detail::throw_if_failed(function(detail::letter(eigenvectors), detail::letter(triangle), n,
                                   matrix.data(), matrix.stride(), values.data()));
}

template <class A, class T = detail::RealValue<A>>
void syev(Eigenvectors eigenvectors, Triangle triangle, A&& a, VectorView<detail::Real<T>> values) {
  outboard::heev(eigenvectors, triangle, a, values);
}

template <class A, class T = detail::Value<A>>
void heevd(Eigenvectors eigenvectors, Triangle triangle, A&& a,
           VectorView<detail::Real<T>> values) {
  const MatrixView<T> matrix = a;
  const detail::Checks check(detail::is_real<T> ? "syevd" : "heevd");
  const Index n = check.square("a", matrix);
  check.array("values", values, n);
  const auto function =
      detail::in_precision<T>(outboard_ssyevd, outboard_dsyevd, outboard_cheevd, outboard_zheevd);
  detail::throw_if_failed(function(detail::letter(eigenvectors), detail::letter(triangle), n,
                                   matrix.data(), matrix.stride(), values.data()));
}

template <class A, class T = detail::RealValue<A>>
void syevd(Eigenvectors eigenvectors, Triangle triangle, A&& a,
           VectorView<detail::Real<T>> values) {
  outboard::heevd(eigenvectors, triangle, a, values);
}

// Gives the number of values found, which come first in `values`; LAPACK works in all n of those.
// `vectors` has n columns, or one for each numbered value. `support` has two elements for each such
// column, and gets the first and last rows, from 1, that may not be zero.
template <class A, class T = detail::Value<A>>
Index heevr(Spectrum spectrum, Triangle triangle, A&& a, VectorView<detail::Real<T>> values,
            detail::OutputMatrix<T> vectors = {}, detail::Real<T> tolerance = 0,
            VectorView<std::int32_t> support = {}) {
  const MatrixView<T> matrix = a;
  const detail::Checks check(detail::is_real<T> ? "syevr" : "heevr");
  const Index n = check.square("a", matrix);
  const Index most = spectrum.range == 'I' ? spectrum.count : n;
  detail::check_part(detail::is_real<T> ? "syevr" : "heevr", "eigenvalues", spectrum.first, most,
                     n);
  check.array("values", values, n);
  const bool with_vectors = detail::is_wanted(vectors);
  if (with_vectors) check.shape("vectors", vectors, n, most);
  if (!support.empty()) check.array("support", support, 2 * most);
  if (most == 0) return 0;

  std::vector<std::int32_t> spare_support(support.empty() ? static_cast<std::size_t>(2 * n) : 0);
  std::int32_t found = 0;
  const auto function =
      detail::in_precision<T>(outboard_ssyevr, outboard_dsyevr, outboard_cheevr, outboard_zheevr);
  detail::throw_if_failed(
      function(with_vectors ? 'V' : 'N', spectrum.range, detail::letter(triangle), n, matrix.data(),
               matrix.stride(), static_cast<detail::Real<T>>(spectrum.lowest),
               static_cast<detail::Real<T>>(spectrum.highest), spectrum.first + 1,
               spectrum.first + most, tolerance, &found, values.data(), vectors.data(),
               vectors.stride(), support.empty() ? spare_support.data() : support.data()));
  return found;
}

template <class A, class T = detail::RealValue<A>>
Index syevr(Spectrum spectrum, Triangle triangle, A&& a, VectorView<detail::Real<T>> values,
            detail::OutputMatrix<T> vectors = {}, detail::Real<T> tolerance = 0,
            VectorView<std::int32_t> support = {}) {
  return outboard::heevr(spectrum, triangle, a, values, vectors, tolerance, support);
}

// b is positive definite, and its Cholesky factor replaces it.
template <class A, class T = detail::Value<A>>
void hegvd(Eigenproblem problem, Eigenvectors eigenvectors, Triangle triangle, A&& a,
           detail::OutputMatrix<T> b, VectorView<detail::Real<T>> values) {
  const MatrixView<T> matrix = a;
  const detail::Checks check(detail::is_real<T> ? "sygvd" : "hegvd");
  const Index n = check.square("a", matrix);
  check.shape("b", b, n, n);
  check.array("values", values, n);
  const auto function =
      detail::in_precision<T>(outboard_ssygvd, outboard_dsygvd, outboard_chegvd, outboard_zhegvd);
  detail::throw_if_failed(function(static_cast<Index>(problem), detail::letter(eigenvectors),
                                   detail::letter(triangle), n, matrix.data(), matrix.stride(),
                                   b.data(), b.stride(), values.data()));
}

template <class A, class T = detail::RealValue<A>>
void sygvd(Eigenproblem problem, Eigenvectors eigenvectors, Triangle triangle, A&& a,
           detail::OutputMatrix<T> b, VectorView<detail::Real<T>> values) {
  outboard::hegvd(problem, eigenvectors, triangle, a, b, values);
}

// a = u diagonal(values) vt. The shapes of u and vt choose between the thin and the whole factors.
// Passing a itself as a thin factor stores that one in place.
template <class A, class T = detail::Value<A>>
void gesvd(A&& a, VectorView<detail::Real<T>> values, detail::OutputMatrix<T> u = {},
           detail::OutputMatrix<T> vt = {}) {
  const MatrixView<T> matrix = a;
  const Index m = matrix.rows();
  const Index n = matrix.columns();
  const Index k = std::min(m, n);
  const detail::Checks check("gesvd");
  check.array("values", values, k);
  const char left = detail::singular_job(check, "u", u, matrix, m, m, k);
  const char right = detail::singular_job(check, "vt", vt, matrix, n, k, n);
  detail::throw_if_failed(detail::c::gesvd(left, right, m, n, matrix.data(), matrix.stride(),
                                           values.data(), u.data(), u.stride(), vt.data(),
                                           vt.stride()));
}

// As gesvd, but it computes both factors or neither. In place, a square a can only be u.
template <class A, class T = detail::Value<A>>
void gesdd(A&& a, VectorView<detail::Real<T>> values, detail::OutputMatrix<T> u = {},
           detail::OutputMatrix<T> vt = {}) {
  const MatrixView<T> matrix = a;
  const Index m = matrix.rows();
  const Index n = matrix.columns();
  const Index k = std::min(m, n);
  const detail::Checks check("gesdd");
  check.array("values", values, k);
  const char left = detail::singular_job(check, "u", u, matrix, m, m, k);
  const char right = detail::singular_job(check, "vt", vt, matrix, n, k, n);
  // The factor on the shorter side is square either way, so the other one decides.
  const char job = m >= n ? left : right;
  const char other = m >= n ? right : left;
  if (k > 0 && (job == 'N') != (other == 'N'))
    check.fail({"u and vt must both be given, or neither"});
  if (other == 'O') check.fail({"only ", m >= n ? "u" : "vt", " can replace a"});
  detail::throw_if_failed(detail::c::gesdd(job, m, n, matrix.data(), matrix.stride(), values.data(),
                                           u.data(), u.stride(), vt.data(), vt.stride()));
}

// The vectors of a conjugate pair are stored as their real and imaginary parts, in two columns.
template <class A, class T = detail::RealValue<A>>
void geev(A&& a, detail::OutputVector<T> real_parts, detail::OutputVector<T> imaginary_parts,
          detail::OutputMatrix<T> left = {}, detail::OutputMatrix<T> right = {}) {
  const MatrixView<T> matrix = a;
  const detail::Checks check("geev");
  const Index n = check.square("a", matrix);
  check.array("real_parts", real_parts, n);
  check.array("imaginary_parts", imaginary_parts, n);
  detail::general_eigenproblem(check, matrix, left, right, real_parts.data(),
                               imaginary_parts.data());
}

template <class A, class T = detail::ComplexValue<A>>
void geev(A&& a, detail::OutputVector<T> values, detail::OutputMatrix<T> left = {},
          detail::OutputMatrix<T> right = {}) {
  const MatrixView<T> matrix = a;
  const detail::Checks check("geev");
  const Index n = check.square("a", matrix);
  check.array("values", values, n);
  detail::general_eigenproblem(check, matrix, left, right, values.data());
}

// The condition numbers are reciprocals.
template <class A, class T = detail::RealValue<A>>
Balancing<detail::Real<T>> geevx(Balance balance, A&& a, detail::OutputVector<T> real_parts,
                                 detail::OutputVector<T> imaginary_parts,
                                 detail::OutputMatrix<T> left, detail::OutputMatrix<T> right,
                                 VectorView<detail::Real<T>> scale,
                                 VectorView<detail::Real<T>> value_conditions = {},
                                 VectorView<detail::Real<T>> vector_conditions = {}) {
  const MatrixView<T> matrix = a;
  const detail::Checks check("geevx");
  const Index n = check.square("a", matrix);
  check.array("real_parts", real_parts, n);
  check.array("imaginary_parts", imaginary_parts, n);
  return detail::balanced_eigenproblem(check, balance, matrix, left, right, scale, value_conditions,
                                       vector_conditions, real_parts.data(),
                                       imaginary_parts.data());
}

template <class A, class T = detail::ComplexValue<A>>
Balancing<detail::Real<T>> geevx(Balance balance, A&& a, detail::OutputVector<T> values,
                                 detail::OutputMatrix<T> left, detail::OutputMatrix<T> right,
                                 VectorView<detail::Real<T>> scale,
                                 VectorView<detail::Real<T>> value_conditions = {},
                                 VectorView<detail::Real<T>> vector_conditions = {}) {
  const MatrixView<T> matrix = a;
  const detail::Checks check("geevx");
  const Index n = check.square("a", matrix);
  check.array("values", values, n);
  return detail::balanced_eigenproblem(check, balance, matrix, left, right, scale, value_conditions,
                                       vector_conditions, values.data());
}

}  // namespace v1
}  // namespace outboard
