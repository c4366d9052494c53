// Steps and checks that several drivers share. A check that fails throws Declined.
#pragma once

#include "lapack/exchange.hpp"

namespace outboard::lapack {

// LAPACK's relative machine precision: half the spacing of numbers near 1.
constexpr double epsilon(Precision precision) {
  return is_single(precision) ? 0x1p-24 : 0x1p-53;
}

inline constexpr Transpose none = Transpose::none;

inline Transpose adjoint(const Matrix& matrix) {
  return is_complex(matrix.precision) ? Transpose::conjugate : Transpose::plain;
}

// A itself or, if it is wide, its adjoint. LAPACK's LQ factors are the adjoint of that one's QR.
inline Operand as_tall(const Operand& a) {
  return a.rows() < a.columns() ? a.adjoint() : a;
}

struct Weights {
  double alpha = 1;
  double beta = 0;
};

// c = alpha op(a) op(b) + beta c.
void multiply(Exchange& device, const Matrix& c, Transpose transpose_a, const Matrix& a,
              Transpose transpose_b, const Matrix& b, Weights weights = {});

// trsm or trmm.
void apply_triangle(Exchange& device, Routine routine, Side side, Part part, Transpose transpose,
                    const Matrix& a, const Matrix& b, Diagonal diagonal = Diagonal::stored);

// Uploads an operand that must be finite.
Matrix fetch_finite(Exchange& device, const Operand& operand);

// A triangular matrix, with ones for a diagonal that is not stored.
Matrix fetch_triangle(Exchange& device, const LapackCall& call);

// Writes out the ones and zeros that Householder reflectors leave implied.
void complete_reflectors(Exchange& device, const Matrix& reflectors);

// Returns tau.
Matrix factor_qr(Exchange& device, const Matrix& a);

// The lower triangle, with zeros above and, as LAPACK assumes, a real diagonal.
Matrix fetch_hermitian(Exchange& device, const Operand& operand);

inline void mirror_lower_triangle(Exchange& device, const Matrix& a) {
  device->copy(a, a, {.transpose = true, .conjugate = true, .region = Region::above});
}

// Scales a matrix by a power of two if squares of its elements could overflow or underflow, and
// returns the power. Shrinking loses the smallest elements, so it goes no further than LAPACK's.
int moderate(Exchange& device, const Matrix& input, bool may_shrink = true);
Numbers scaled(Numbers numbers, int exponent);

// Divisors must be clear of zero, overflow and underflow, in the precision of the call.
void check_divisors(const Numbers& divisors, Precision precision);

// A pivot that is within the rounding errors of the terms it was made from may be zero, or
// negative, on the host. Only the host can give that verdict.
void check_cancellation(double pivot, double terms, Precision precision);
// How much more rounding error an elimination in `a` may leave in a pivot than one sum does. Single
// precision has no room to allow for any.
inline double error_growth(const Matrix& a) {
  return static_cast<double>(is_single(a.precision) ? 1 : std::min(a.rows, a.columns));
}

// Factors a matrix from `fetch_hermitian`, and leaves zeros above.
void factor_cholesky(Exchange& device, const Matrix& a);

}  // namespace outboard::lapack
