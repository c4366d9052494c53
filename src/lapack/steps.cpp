#include "lapack/steps.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

namespace outboard::lapack {
namespace {

int largest_exponent(Precision precision) {
  return is_single(precision) ? 127 : 1023;
}

}  // namespace

void multiply(Exchange& device, const Matrix& c, Transpose transpose_a, const Matrix& a,
              Transpose transpose_b, const Matrix& b, Weights weights) {
  device->compute({.transpose_a = transpose_a,
                   .transpose_b = transpose_b,
                   .alpha = weights.alpha,
                   .beta = weights.beta,
                   .a = a,
                   .b = b,
                   .c = c});
}

void apply_triangle(Exchange& device, Routine routine, Side side, Part part, Transpose transpose,
                    const Matrix& a, const Matrix& b, Diagonal diagonal) {
  device->compute({.routine = routine,
                   .side = side,
                   .uplo = part,
                   .transpose_a = transpose,
                   .diagonal = diagonal,
                   .a = a,
                   .c = b});
}

Matrix fetch_finite(Exchange& device, const Operand& operand) {
  const Matrix input = device.fetch(operand);
  device.survey(input);
  return input;
}

Matrix fetch_triangle(Exchange& device, const LapackCall& call) {
  const Matrix a = device.fetch(call.a);
  if (call.diagonal == Diagonal::unit) device->fill(diagonal_of(a), Region::all, 1);
  device.survey(a);
  check_divisors(device.read(diagonal_of(a)), a.precision);
  return a;
}

void complete_reflectors(Exchange& device, const Matrix& reflectors) {
  device->fill(reflectors, Region::above, 0);
  device->fill(diagonal_of(reflectors), Region::all, 1);
}

Matrix factor_qr(Exchange& device, const Matrix& a) {
  const Matrix tau = device.matrix(std::min(a.rows, a.columns), 1);
  device->qr(a, tau);
  return tau;
}

Matrix fetch_hermitian(Exchange& device, const Operand& operand) {
  // Some libraries look at the imaginary part of the diagonal, so NaN there is theirs to judge.
  const Matrix a = fetch_finite(device, operand.as_lower());
  if (!is_complex(a.precision)) return a;
  const Precision real = real_part(a.precision);
  device->fill({a.data + element_bytes(real), 1, a.rows, 2 * (a.stride + 1), real}, Region::all, 0);
  return a;
}

int moderate(Exchange& device, const Matrix& input, bool may_shrink) {
  const double largest = device.survey(input);
  if (largest == 0) return 0;
  const int limit = is_single(input.precision) ? 40 : 459;
  const int exponent =
      std::clamp(std::ilogb(largest), -limit, may_shrink ? limit : INT_MAX) - std::ilogb(largest);
  if (exponent != 0) device->copy(input, input, {.exponent = exponent});
  return exponent;
}

Numbers scaled(Numbers numbers, int exponent) {
  for (std::complex<double>& number : numbers) {
    number = {std::ldexp(number.real(), exponent), std::ldexp(number.imag(), exponent)};
  }
  return numbers;
}

void check_divisors(const Numbers& divisors, Precision precision) {
  // A device may divide by a complex number through the square of its magnitude.
  const int limit = is_complex(precision) ? largest_exponent(precision) / 2 - 4
                                          : largest_exponent(precision) * 3 / 4;
  for (const std::complex<double> divisor : divisors) {
    if (divisor == 0.0) throw Declined(Reason::nearly_singular);
    const double magnitude = std::abs(divisor);
    if (!std::isfinite(magnitude) || std::abs(std::ilogb(magnitude)) > limit) {
      throw Declined(Reason::extreme_scale);
    }
  }
}

void check_cancellation(double pivot, double terms, Precision precision) {
  if (pivot <= 16 * epsilon(precision) * terms) throw Declined(Reason::nearly_singular);
}

void factor_cholesky(Exchange& device, const Matrix& a) {
  const Numbers before = device.read(diagonal_of(a));
  if (!device->cholesky(a)) throw Declined(Reason::nearly_singular);
  const Numbers after = device.read(diagonal_of(a));
  for (std::size_t index = 0; index < before.size(); ++index) {
    check_cancellation(std::norm(after[index]), before[index].real(), a.precision);
  }
  check_divisors(after, a.precision);
  device->fill(a, Region::above, 0);
}

}  // namespace outboard::lapack
