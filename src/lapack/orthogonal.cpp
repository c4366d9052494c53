// QR, and the least-squares problems that are solved through it.
#include <algorithm>
#include <cmath>

#include "lapack/drivers.hpp"
#include "lapack/singular.hpp"
#include "lapack/steps.hpp"

namespace outboard::lapack {
namespace {

Matrix upper_triangle(Exchange& device, const Matrix& packed, std::int64_t rows) {
  const Matrix r = device.duplicate(first_rows(packed, rows));
  device->fill(r, Region::below, 0);
  return r;
}

void use_reflectors(Exchange& device, const LapackCall& call) {
  const Matrix a = call.b ? device.matrix(call.a.rows(), call.a.columns())
                          : device.zeros(call.left.rows(), call.left.columns());
  device.fetch(first_columns(a, call.a.columns()), call.a);
  complete_reflectors(device, a);
  device.survey(a);
  const Matrix tau = fetch_finite(device, call.tau);
  if (!call.b) {
    device->form_q(a, tau);
    return device.give(call.left, a);
  }
  const Matrix c = fetch_finite(device, call.b);
  device->apply_q(call.side, call.transpose != none, a, tau, c);
  device.give(call.solution, c);
}

// B, with zeros below it to the length of A's longer side.
Matrix fetch_right_sides(Exchange& device, const LapackCall& call) {
  const Matrix b = device.zeros(call.solution.rows(), call.b.columns());
  device.fetch(first_rows(b, call.b.rows()), call.b);
  return b;
}

std::int64_t rank_of(const Numbers& values, const LapackCall& call) {
  const double rounding = epsilon(call.precision());
  const double largest = values.front().real();
  const double cutoff = largest * (call.rcond > 0 && call.rcond < 1 ? call.rcond : rounding);
  // A cutoff among the rounding errors leaves the rank, and with it the solution, to chance.
  const double noise = 4 * std::sqrt(static_cast<double>(values.size())) * rounding * largest;
  if (cutoff <= noise && values.back().real() <= noise) throw Declined(Reason::nearly_singular);
  return std::count_if(values.begin(), values.end(),
                       [&](std::complex<double> value) { return value.real() > cutoff; });
}

// b = to S^+ from^H b, by the first `rank` singular values.
void apply_pseudo_inverse(Exchange& device, const Matrix& to, Numbers values, const Matrix& from,
                          std::int64_t rank, const Matrix& b) {
  values.resize(rank);
  const Matrix diagonal = device.zeros(rank, rank);
  device.write(diagonal_of(diagonal), values);
  const Matrix weights = device.matrix(rank, b.columns);
  multiply(device, weights, adjoint(from), first_columns(from, rank), none, b);
  apply_triangle(device, Routine::trsm, Side::left, Part::lower, none, diagonal, weights);
  multiply(device, b, none, first_columns(to, rank), none, weights);
}

}  // namespace

void qr(Exchange& device, const LapackCall& call) {
  if (call.factored) return use_reflectors(device, call);
  const Matrix a = fetch_finite(device, call.a);
  const Matrix tau = factor_qr(device, a);
  device.give(call.factor, a);
  device.give(call.tau, tau);
  if (call.triangle) device.give(call.triangle, upper_triangle(device, a, call.triangle.rows()));
  if (!call.left) return;
  const Matrix q = device.zeros(a.rows, call.left.columns());
  device->copy(first_columns(q, tau.rows), first_columns(a, tau.rows), {});
  device->form_q(q, tau);
  device.give(call.left, q);
}

void least_squares(Exchange& device, const LapackCall& call) {
  const Matrix a = device.fetch(as_tall(call.a));
  const Matrix b = fetch_right_sides(device, call);
  // Outside this range LAPACK scales the problem, and leaves the factors of the scaled one.
  const double largest = device.survey(a);
  const double largest_side = device.survey(b);
  check_divisors({largest, largest_side == 0 ? 1 : largest_side}, a.precision);
  const Matrix tau = factor_qr(device, a);
  const Numbers diagonal = device.read(diagonal_of(a));
  for (const auto pivot : diagonal)
    check_cancellation(std::abs(pivot), largest * error_growth(a), a.precision);
  check_divisors(diagonal, a.precision);

  const bool overdetermined = (call.a.rows() >= call.a.columns()) == (call.transpose == none);
  if (overdetermined) device->apply_q(Side::left, true, a, tau, b);
  apply_triangle(device, Routine::trsm, Side::left, Part::upper, overdetermined ? none : adjoint(a),
                 first_rows(a, a.columns), first_rows(b, a.columns));
  if (!overdetermined) device->apply_q(Side::left, false, a, tau, b);
  device.give(as_tall(call.factor), a);
  device.give(call.solution, b);
}

void minimum_norm(Exchange& device, const LapackCall& call) {
  const bool wide = call.a.rows() < call.a.columns();
  const Matrix a = device.fetch(as_tall(call.a));
  const Matrix b = fetch_right_sides(device, call);
  const int a_exponent = moderate(device, a);
  const int b_exponent = moderate(device, b, false);  // each column is a problem of its own
  const Matrix tau = factor_qr(device, a);
  const Singular r = decompose(device, upper_triangle(device, a, a.columns), a.columns, true);
  const std::int64_t rank = rank_of(r.values, call);

  if (!wide) device->apply_q(Side::left, true, a, tau, b);
  apply_pseudo_inverse(device, wide ? r.u : r.v, r.values, wide ? r.v : r.u, rank,
                       first_rows(b, a.columns));
  if (wide) device->apply_q(Side::left, false, a, tau, b);

  // Below a tall problem's solution lies its residual, in Q's coordinates.
  const std::int64_t unknowns = call.a.columns();
  for (const auto& [rows, exponent] : {std::pair{Range{0, unknowns}, a_exponent - b_exponent},
                                       std::pair{Range{unknowns, b.rows}, -b_exponent}}) {
    const Matrix block = b.block(rows, {0, b.columns});
    if (exponent != 0 && !block.empty()) device->copy(block, block, {.exponent = exponent});
  }
  device.give(call.solution, b);
  device.give(call.values, scaled(r.values, -a_exponent));
  device.give(call.count, {rank});
}

}  // namespace outboard::lapack
