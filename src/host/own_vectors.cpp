#include "host/own_vectors.hpp"

#include <complex>
#include <cstring>

namespace outboard {
namespace {

std::int64_t size_given(const RawCall& raw, Argument size) {
  return read_size(raw.arguments[position_of(raw.function.routine, size)], IntegerWidth::wide);
}

// Complex rotg. OpenBLAS 0.3.26 makes r infinite or NaN.
template <typename Real>
void make_rotation(const RawCall& raw) {
  using Number = std::complex<Real>;
  using Wide = std::complex<long double>;  // in which no square overflows
  const auto argument = [&](int position) { return const_cast<void*>(raw.arguments[position]); };
  const Wide a = *static_cast<Number*>(argument(0));
  const Wide b = *static_cast<Number*>(argument(1));
  const long double length = std::sqrt(std::norm(a) + std::norm(b));
  const Wide phase = a == Wide{} ? 1 : a / std::abs(a);
  const bool turns = b != Wide{};
  *static_cast<Number*>(argument(0)) = Number(turns ? phase * length : a);
  *static_cast<Real*>(argument(2)) = turns ? static_cast<Real>(std::abs(a) / length) : 1;
  *static_cast<Number*>(argument(3)) = Number(turns ? phase * std::conj(b) / length : 0);
}

// Complex dotu and dotc with increments. OpenBLAS 0.3.21 reads past the vectors, and may crash.
template <typename Real>
void sum_products(const RawCall& raw, std::byte* result) {
  using Number = std::complex<Real>;
  const std::int64_t count = size_given(raw, Argument::n);
  const auto strided = [&](Argument vector, Argument increment) {
    const auto* lowest =
        static_cast<const Number*>(raw.arguments[position_of(raw.function.routine, vector)]);
    const std::int64_t step = size_given(raw, increment);
    return [=, first = step < 0 ? (1 - count) * step : 0](std::int64_t index) {
      return std::complex<double>(lowest[first + index * step]);
    };
  };
  const auto x = strided(Argument::x, Argument::incx);
  const auto y = strided(Argument::y, Argument::incy);
  const bool conjugates = raw.function.routine == Routine::dotc;
  std::complex<double> sum = 0;
  for (std::int64_t index = 0; index < count; ++index) {
    sum += (conjugates ? std::conj(x(index)) : x(index)) * y(index);
  }
  const Number rounded(sum);
  std::memcpy(result, &rounded, sizeof rounded);
}

}  // namespace

bool compute_without_blas(const RawCall& raw, std::byte* result) {
  const auto [routine, precision] = raw.function;
  if (!is_complex(precision)) return false;
  if (routine == Routine::rotg) {
    is_single(precision) ? make_rotation<float>(raw) : make_rotation<double>(raw);
    return true;
  }
  if (routine != Routine::dotu && routine != Routine::dotc) return false;
  if (size_given(raw, Argument::incx) == 1 && size_given(raw, Argument::incy) == 1) return false;
  is_single(precision) ? sum_products<float>(raw, result) : sum_products<double>(raw, result);
  return true;
}

}  // namespace outboard
