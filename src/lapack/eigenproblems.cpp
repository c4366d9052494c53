#include <algorithm>

#include "lapack/drivers.hpp"
#include "lapack/steps.hpp"

namespace outboard::lapack {
namespace {

// With B = L L^H, turns A into inv(L) A inv(L^H) for the first kind of pencil, or else L^H A L.
void reduce_pencil(Exchange& device, const Matrix& a, const Matrix& l, std::int64_t kind) {
  mirror_lower_triangle(device, a);
  const Routine routine = kind == 1 ? Routine::trsm : Routine::trmm;
  apply_triangle(device, routine, Side::left, Part::lower, kind == 1 ? none : adjoint(l), l, a);
  apply_triangle(device, routine, Side::right, Part::lower, kind == 1 ? adjoint(l) : none, l, a);
  device.survey(a, Reason::extreme_scale);
}

Range selected(const Numbers& values, const Selection& selection) {
  const auto count_up_to = [&](double bound) -> std::int64_t {
    return std::count_if(values.begin(), values.end(),
                         [&](std::complex<double> value) { return value.real() <= bound; });
  };
  return {std::max(count_up_to(selection.lowest), selection.positions.begin),
          std::min(count_up_to(selection.highest), selection.positions.end)};
}

// LAPACK stores a conjugate pair of vectors as their real and imaginary parts. A product with a
// tridiagonal matrix of 1, i and -i, which is exact, makes them complex.
Matrix unpack_pairs(Exchange& device, const Matrix& packed, const Numbers& values,
                    Precision precision) {
  const std::int64_t order = packed.rows;
  Numbers on(order, 1);
  Numbers above(order - 1);
  Numbers below(order - 1);
  for (std::int64_t first = 0; first + 1 < order; ++first) {
    if (values[first].imag() <= 0) continue;
    below[first] = {0, 1};
    above[first] = 1;
    on[first + 1] = {0, -1};
  }
  const auto square = [&] { return device.matrix(order, order, precision); };
  const Matrix mixer = square();
  device->fill(mixer, Region::all, 0);
  device.write(diagonal_of(mixer), on);
  if (order > 1) {
    device.write(diagonal_of(mixer.block({0, order}, {1, order})), above);
    device.write(diagonal_of(mixer.block({1, order}, {0, order})), below);
  }
  const Matrix widened = square();
  const Matrix vectors = square();
  device->copy(widened, packed, {});
  multiply(device, vectors, none, widened, none, mixer);
  return vectors;
}

// LAPACK's method leaves it in place of A. Vendors do not promise to, so it is checked.
void give_schur_form(Exchange& device, const LapackCall& call, const Matrix& a,
                     const Numbers& values) {
  const Numbers diagonal = device.read(diagonal_of(a));
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (diagonal[index] != (is_complex(a.precision) ? values[index] : values[index].real())) {
      throw Declined(Reason::unsupported, "the device's geev left no Schur form for geevx");
    }
  }
  const Matrix cleared = is_complex(a.precision) ? a : a.block({1, a.rows}, {0, a.rows});
  if (!cleared.empty()) device->fill(cleared, Region::below, 0);
  device.give(call.factor, a);
}

}  // namespace

void symmetric_eigen(Exchange& device, const LapackCall& call) {
  const Matrix a = fetch_hermitian(device, call.a);
  const Matrix l = call.b ? fetch_hermitian(device, call.b) : Matrix{};
  if (call.b) {
    factor_cholesky(device, l);
    device.give(call.factor.as_lower(), l);
    reduce_pencil(device, a, l, call.pencil);
  }
  const int exponent = moderate(device, a);
  const Matrix found = device.matrix(a.rows, 1, real_part(a.precision));
  if (!device->symmetric_eigen(a, found, static_cast<bool>(call.left)))
    throw Declined(Reason::not_converged);
  device.survey(found, Reason::not_converged);
  if (call.b && call.left) {
    apply_triangle(device, call.pencil == 3 ? Routine::trmm : Routine::trsm, Side::left,
                   Part::lower, call.pencil == 3 ? none : adjoint(l), l, a);
  }

  const Numbers values = scaled(device.read(found), -exponent);
  if (std::isinf(values.front().real())) throw Declined(Reason::extreme_scale);
  const Range chosen = selected(values, call.selection);
  device.give(call.values.block({0, chosen.size()}, {0, 1}),
              Numbers(values.begin() + chosen.begin, values.begin() + chosen.end));
  device.give(call.count, {chosen.size()});
  if (!call.left) return;
  device.give(call.left.block({0, a.rows}, {0, chosen.size()}), a.block({0, a.rows}, chosen));
  std::vector<std::int64_t> support(2 * a.rows, a.rows);
  for (std::size_t index = 0; index < support.size(); index += 2) support[index] = 1;
  device.give(call.support, support);
}

void eigen(Exchange& device, const LapackCall& call) {
  const Matrix a = device.fetch(call.a);
  const int exponent = moderate(device, a);
  if (takes(call.function.routine, Argument::scale) && exponent != 0) {
    throw Declined(Reason::extreme_scale);
  }
  const Matrix found = device.matrix(a.rows, 1, precision_of(is_single(a.precision), true));
  const Matrix vectors = device.matrix(a.rows, call.right ? a.rows : 0);
  const Matrix left = device.matrix(a.rows, call.left ? a.rows : 0);
  if (!device->eigen(a, found, left, vectors)) throw Declined(Reason::not_converged);

  const Numbers unscaled = device.read(found);
  const Numbers values = scaled(unscaled, -exponent);
  Numbers imaginary(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    imaginary[index] = values[index].imag();
    // Only the imaginary part tells the program that two vectors are a pair.
    const bool vanished = is_single(a.precision) ? static_cast<float>(values[index].imag()) == 0
                                                 : values[index].imag() == 0;
    if (vanished && unscaled[index].imag() != 0) throw Declined(Reason::extreme_scale);
  }
  if (call.factor) give_schur_form(device, call, a, values);
  device.give(call.values, values);
  device.give(call.imaginary, imaginary);
  device.give(call.left, left);
  const bool unpack =
      call.right && is_complex(call.right.stored.precision) && !is_complex(a.precision);
  device.give(call.right,
              unpack ? unpack_pairs(device, vectors, values, found.precision) : vectors);
}

}  // namespace outboard::lapack
