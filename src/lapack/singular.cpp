#include "lapack/singular.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "lapack/drivers.hpp"
#include "lapack/steps.hpp"

namespace outboard::lapack {
namespace {

// The quick method has no proof of backward stability, so its result is tried on a random vector.
bool is_accurate(Exchange& device, const Matrix& a, const Singular& found) {
  std::minstd_rand random(1);
  Numbers signs(found.u.columns);
  for (std::complex<double>& sign : signs) sign = std::bernoulli_distribution()(random) ? 1 : -1;
  const Matrix probe = device.matrix(found.u.columns, 1);
  const Matrix image = device.matrix(a.rows, 1);
  const double tolerance = 32 * std::sqrt(static_cast<double>(a.rows)) * epsilon(a.precision);

  const auto is_orthonormal = [&](const Matrix& q) {
    const Matrix x = first_rows(probe, q.columns);
    const Matrix qx = first_rows(image, q.rows);
    device.write(probe, signs);
    multiply(device, qx, none, q, none, x);
    multiply(device, x, adjoint(q), q, none, qx, {.beta = -1});
    return device->largest(x) <= tolerance;
  };
  if (!is_orthonormal(found.u) || !is_orthonormal(found.v)) return false;

  // With V x still in `image`, A V x is compared with U S x.
  const Matrix residual = device.matrix(a.rows, 1);
  multiply(device, residual, none, a, none, first_rows(image, a.columns));
  std::transform(found.values.begin(), found.values.end(), signs.begin(), signs.begin(),
                 std::multiplies());
  device.write(probe, signs);
  multiply(device, residual, none, first_columns(found.u, a.columns), none,
           first_rows(probe, a.columns), {.beta = -1});
  const auto larger = [](std::complex<double> x, std::complex<double> y) {
    return x.real() > y.real();
  };
  return device->largest(residual) <= tolerance * found.values.front().real() &&
         std::is_sorted(found.values.begin(), found.values.end(), larger) &&
         found.values.back().real() >= 0;
}

}  // namespace

Singular decompose(Exchange& device, const Matrix& a, std::int64_t u_columns, bool wants_v) {
  const Matrix values = device.matrix(a.columns, 1, real_part(a.precision));
  Singular found{{},
                 device.matrix(a.rows, std::max(u_columns, a.columns)),
                 device.matrix(a.columns, a.columns)};
  const Matrix spare = device.duplicate(a);
  if (device->quick_svd(spare, values, found.u, found.v) &&
      std::isfinite(device->largest(values))) {
    found.values = device.read(values);
    if (is_accurate(device, a, found)) return found;
  }
  const Matrix vt = first_rows(spare, wants_v ? a.columns : 0);
  if (!device->svd(a, values, first_columns(found.u, u_columns), vt))
    throw Declined(Reason::not_converged);
  if (wants_v) device->copy(found.v, vt, {.transpose = true, .conjugate = true});
  found.values = device.read(values);
  return found;
}

void svd(Exchange& device, const LapackCall& call) {
  // The factors of a wide matrix are those of its adjoint, exchanged.
  const bool wide = call.a.rows() < call.a.columns();
  const Operand u = wide ? call.right.adjoint() : call.left;
  const Operand v = wide ? call.left : call.right.adjoint();
  const Matrix a = device.fetch(as_tall(call.a));
  const int exponent = moderate(device, a);
  const Singular found = decompose(device, a, u ? u.columns() : 0, static_cast<bool>(v));
  device.give(call.values, scaled(found.values, -exponent));
  device.give(u, found.u);
  device.give(v, found.v);
}

}  // namespace outboard::lapack
